"""Monitors that watch a subject: making them, their alerts, their briefings and the agenda."""

from datetime import UTC, datetime, timedelta

import pytest

from accounts.callers import LOCAL
from corpus.errors import InputError
from corpus.mentions import Names
from indexer.subjects.correcting import correct_mention
from indexer.subjects.records import find_subject, list_subjects
from indexer.subjects.saving import add_subject
from indexer.writing.writer import write_articles
from monitoring.agenda import agenda_of
from monitoring.alerts import deliver_alerts
from monitoring.briefings.gathering import briefing_for
from monitoring.briefings.outline import outline_of
from monitoring.briefings.sentences import Sentences
from monitoring.documents.blocks import Entry, text_of
from monitoring.monitors import create_monitor, list_monitors
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.status import status_of
from monitoring.subjects import change_to_subject, subject_for, with_subject
from monitoring.triage import Flagging, flag_stories
from outbound.channels.webhooks import Webhook
from search.query.synonyms.sets import add_set
from search.service import Service
from search.subjects import keeping
from search.subjects.judging import judge_newest, judge_waiting
from tests.searching import NOON, hits_of, ids_of, prose
from tests.subjects import HAPPENINGS, MOTORS, WATER, judged_subject, news, report

ACCIDENT, _, _, LOSS, PRIZE, MEETING = HAPPENINGS
ONLY_NEGATIVE = Alerts(only_negative=True)


@pytest.fixture
def service(store):
    return Service(store)


@pytest.fixture
def alerted(service, hook):
    """The stories of one round of alerts, by the seeds of their articles."""

    def alerted():
        hook.received.clear()
        assert not any(each.failure for each in deliver_alerts(service, Webhook(hook.url)))
        return [s["id"].split("-")[0] for _, message in hook.received for s in message["stories"]]

    return alerted


def watching(service, subject, alerts=None, **plan):
    return create_monitor(service, Plan(name=subject.name, subject=subject.id, **plan), alerts)


def in_a_digest(seed, happening):
    said = f"{happening.format(WATER.name)}。"
    content = f"今日天气晴好。{prose(seed, 200)}。\n{said}\n"
    return report(seed, title=f"早报｜第{seed}期", content=content), said


def test_the_form_makes_one_subject_and_the_api_keeps_its_words(client, service):
    homonym = report("word", title="评论", content=f"治理须正本清源。{prose(1)}")
    write_articles(service.store, [*report("ours"), *homonym])
    form = {"name": "供水", "subjects": "云溪水务、清源"}
    for changes in ({}, {}, {"name": "另一个", "subjects": "清源 雲溪水務"}):
        client.post("/monitors/new", data=form | changes)
    client.post("/monitors/new", data=form | {"as_keywords": "on"})
    client.post("/api/monitors", json={"name": "程序", "subjects": ["云溪水务", "清源"]})
    (subject,) = list_subjects(service.store)
    assert subject.names == Names("云溪水务", ("清源",))
    plans = [(each.plan.subject, each.plan.subjects) for each in list_monitors(service)]
    assert plans == [(subject.id, ())] * 2 + [("", ("云溪水务", "清源"))] * 2
    queries = {each["query"] for each in client.get("/api/monitors").json()["monitors"]}
    assert queries == {"(云溪水务|清源)"}


def test_words_bring_their_synonyms_and_find_a_subject_that_has_them(service):
    add_set(service.store, ["北岭汽车", "北汽岭"])
    assert subject_for(service, ["北岭汽车"]).aliases == ("北汽岭",)
    water = add_subject(service.store, WATER)
    assert subject_for(service, [WATER.name]).id == water.id
    assert subject_for(service, ["清源"]).id != water.id
    with pytest.raises(InputError):
        with_subject(service, Plan(name="坏", q="(停水", subjects=("临浦燃气",)))
    assert len(list_subjects(service.store)) == 3


def test_changing_over_tells_no_old_story_and_loses_no_new_one(
    service, client, alerted, monkeypatch
):
    monkeypatch.setattr(keeping, "JUDGED_AT_ONCE", 1)
    monitor = create_monitor(service, Plan(name="供水", subjects=(WATER.name,), excluded=("招聘",)))
    write_articles(service.store, [*report("old"), *report("older", LOSS)])
    assert sorted(alerted()) == ["old", "older"]
    write_articles(service.store, report("untold", published_at=NOON - timedelta(days=1)))

    plan = client.post(f"/api/monitors/{monitor.id}/subject").json()["plan"]
    assert (plan["subjects"], plan["excluded"]) == ([], ["招聘"])
    changed = change_to_subject(service, monitor.id)
    assert changed.plan.subject == plan["subject"]
    assert status_of(service, changed).pending == 2
    assert alerted() == ["untold"]
    assert judge_waiting(service.store) == 1
    assert alerted() == []

    plain = create_monitor(service, Plan(name="停水", q="停水"))
    assert client.post(f"/api/monitors/{plain.id}/subject").status_code == 400


def test_what_arrives_or_is_corrected_while_old_articles_wait_alerts_once(service, alerted):
    store = service.store
    old, copy = report("old", copies=2)
    calm, worse = report("grows", MEETING, copies=2)
    write_articles(store, [old, calm, *report("other"), *report("meeting", MEETING)])
    subject = add_subject(store, WATER)
    watching(service, subject, ONLY_NEGATIVE)

    write_articles(store, [copy, worse, *report("fresh"), *report("prize", PRIZE)])
    correct_mention(store, subject.id, worse.id, risk="quality")
    correct_mention(store, subject.id, "meeting-0", risk="reputation")
    assert alerted() == ["fresh", "grows", "meeting"]
    assert judge_waiting(store) == 1
    assert alerted() == []

    correct_mention(store, subject.id, "prize-0", tone="negative")
    assert (alerted(), alerted()) == (["prize"], [])


def test_an_hour_that_is_judged_before_the_others_is_no_unusual_volume(service, hook):
    now = datetime.now(UTC) - timedelta(minutes=10)
    days = [report(n, copies=12, published_at=now - timedelta(days=n)) for n in range(4)]
    write_articles(service.store, [each for day in days for each in day])
    subject = add_subject(service.store, WATER)
    watching(service, subject, Alerts(new_stories=False, volume=3))
    judge_newest(service.store, subject, 12)
    write_articles(service.store, report("one more", published_at=now))
    (round_,) = deliver_alerts(service, Webhook(hook.url))
    assert (round_.failure, hook.received) == (None, [])


def test_a_message_shows_risks_worst_first_and_only_its_own_subjects(service, hook):
    store = service.store
    subject, rival = judged_subject(store), judged_subject(store, MOTORS)
    watching(service, subject, ONLY_NEGATIVE)
    digest, sentence = in_a_digest("digest", LOSS)
    both = report("both", PRIZE, content=f"云溪水务荣获大奖。北岭汽车参会。{prose(7)}")
    write_articles(store, [*digest, *report("loss", LOSS, copies=2), *report("blast"), *both])
    correct_mention(store, subject.id, "digest-0", role="section", risk="finance")
    correct_mention(store, rival.id, "both-0", role="section", risk="legal")
    deliver_alerts(service, Webhook(hook.url, "wecom"))
    ((_, message),) = hook.received
    first, second, third = (e for e in message["text"]["content"].splitlines() if e[0].isdigit())
    assert first.startswith("1. 【安全事故】云溪水务发生爆炸")
    assert second.startswith("2. 【经营财务】云溪水务去年巨额亏损")
    assert third == f"3. 【经营财务】早报｜第digest期（来源不详，1 篇）：{sentence}"


def test_the_agenda_ranks_across_monitors_and_lists_open_tasks(service, client):
    store, now = service.store, datetime.now(UTC) - timedelta(hours=1)
    water, motors = judged_subject(store), judged_subject(store, MOTORS)
    first, _, cars = (watching(service, each) for each in (water, water, motors))
    watching(service, water, tone=("positive",))
    words = create_monitor(service, Plan(name="词", q="会议"))
    write_articles(
        store,
        [
            *report("loss", LOSS, published_at=now),
            *report("blast", name=MOTORS.name, published_at=now),
            *report("recalled", LOSS, MOTORS.name, copies=2, published_at=now),
            *report("noise", name=MOTORS.name, published_at=now),
            *report("meeting", MEETING, published_at=now),
            *report("past"),
        ],
    )
    for monitor, id_, act in (
        (cars, "noise-0", {"flag": "irrelevant", "assignee": "小林"}),
        (cars, "blast-0", {"flag": "handled", "assignee": "小林"}),
        (first, "past-0", {"assignee": "小林"}),
        (first, "loss-0", {"assignee": "老周"}),
        (words, "meeting-0", {"assignee": "小林"}),
    ):
        flag_stories(service, monitor.id, LOCAL, Flagging(ids=[id_], **act))

    agenda = agenda_of(service, "小林")
    assert [(each.subject_name, each.hit.id.split("-")[0]) for each in agenda.risks] == [
        (MOTORS.name, "blast"),
        (MOTORS.name, "recalled"),
        (WATER.name, "loss"),
    ]
    tasks = [(each.monitor_id, each.hit.id) for each in agenda.assigned]
    assert tasks == [(words.id, "meeting-0"), (first.id, "past-0")]
    assert (agenda.with_subject, agenda.without_subject, agenda.pending) == (4, 1, 0)
    answer = client.get("/api/agenda", params={"size": 1}).json()
    assert (len(answer["risks"]), answer["risks_in_all"], answer["assigned"]) == (1, 3, [])


def test_a_briefing_ranks_by_risk_quotes_the_sentence_and_says_when_it_is_partial(service):
    digest, sentence = in_a_digest("digest", ACCIDENT)
    write_articles(service.store, [*news(24), *digest])
    subject = add_subject(service.store, WATER)
    monitor = watching(service, subject)

    def made():
        briefing = briefing_for(service, monitor, "2025-03-01", "2025-03-03")
        return briefing, text_of(Sentences(briefing, "zh").totals())

    briefing, totals = made()
    assert totals.startswith(f"数据不全：尚有 {briefing.pending} 篇")
    judge_waiting(service.store)
    correct_mention(service.store, subject.id, "digest-0", role="main", risk="safety")
    briefing, totals = made()
    assert "数据不全" not in totals
    assert f"同名无关 {len(ids_of(service, subject=subject.id, role=['other']))} 篇" in totals
    worst = hits_of(service, subject=subject.id, tone=["negative"], sort="risk")[:8]
    assert [(e.lead.id, e.mention) for e in briefing.negative] == [(h.id, h.mention) for h in worst]
    entries = [
        [text_of(paragraph.line) for paragraph in each.paragraphs]
        for each in outline_of(briefing, "zh").blocks
        if isinstance(each, Entry)
    ]
    assert any(each[1] == sentence and "风险类型：安全事故" in each[2] for each in entries)


def test_subjects_and_their_monitors_are_compared_by_their_mentions(service, client):
    write_articles(service.store, news(24))
    water = judged_subject(service.store)
    motors = add_subject(service.store, MOTORS)
    asked = {"subject": [water.id, motors.id], "monitor": watching(service, water).id}
    assert "pending" in client.get("/api/voices/export", params=asked | {"format": "csv"}).text
    page = client.get("/voices", params=asked).text
    assert page.count("数据不全") == 1
    assert f'name="subject" value="{motors.id}" checked' in page
    judge_waiting(service.store)
    voices = client.get("/api/voices", params=asked).json()["voices"]
    for voice, subject_id in zip(voices, (water.id, motors.id, water.id), strict=True):
        assert (voice["name"], voice["pending"]) == (
            find_subject(service.store, subject_id).name,
            0,
        )
        assert voice["articles"] == len(ids_of(service, subject=subject_id))
        negative = ids_of(service, subject=subject_id, tone=["negative"])
        assert voice["tones"]["negative"] == len(negative) > 0
