"""A story is new when it first matches, whether by arrival, edit or correction."""

import random
from datetime import datetime, timedelta

import pytest

from engine.clock import WriteClock
from engine.errors import EngineError
from engine.records import remove_matching
from es_mappings import definition_of
from indexer.history.recording import Recording
from indexer.history.undoing import undo_import
from indexer.tones.correcting import correct_tone, take_back_correction
from indexer.upkeep.backup import back_up
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.restore import Backup
from indexer.writing import revisions
from indexer.writing.prepared import prepare_all
from indexer.writing.turns import mend_late_writes, write_turn
from indexer.writing.writer import delete_article, write_articles
from monitoring import monitors
from monitoring.alerts import deliver_alerts
from monitoring.plans import Plan
from monitoring.rules import Alerts
from outbound.channels.webhooks import Webhook
from search.query.synonyms.sets import add_sets
from search.service import Service
from tests.fault_proxy import DROP, FaultProxy
from tests.searching import hits_of, ids_of, story
from tests.stored import documents_in, stories_in

pytestmark = pytest.mark.slow

RESCUE, TOLL = "救援正在进行", "五人遇难"
NEUTRAL = {"extra": {"倾向": "中性"}}


def mark_of(store):
    return WriteClock(store).last_finished()


def new_after(store, mark, q="遇难", **criteria):
    return ids_of(Service(store), q=q, new_after=mark, **criteria)


def told(store, hook, later=timedelta(0)):
    hook.received.clear()
    service = Service(store)
    reports = deliver_alerts(service, Webhook(hook.url), datetime.now(service.zone) + later)
    assert not any(each.failure for each in reports)
    return [each["id"] for _, message in hook.received for each in message["stories"]]


def test_an_edit_that_makes_a_story_match_is_unread_listed_and_told_once(store, client, hook):
    write_articles(store, story("a", words=RESCUE))
    monitor = monitors.create_monitor(Service(store), Plan(name="伤亡", q="遇难"))
    write_articles(store, story("a", words=TOLL))
    write_articles(store, story("a", words="六人遇难"))

    assert client.get(f"/api/monitors/{monitor.id}").json()["new_stories"] == 1
    assert new_after(store, monitor.seen) == {"a-0"}
    assert told(store, hook) == ["a-0"]
    for words in ("七人遇难", RESCUE, TOLL):
        write_articles(store, story("a", words=words))
        assert told(store, hook) == []


def test_a_tone_that_is_corrected_to_negative_is_told_once(store, hook):
    write_articles(store, [*story("a", 2, **NEUTRAL), *story("b", **NEUTRAL)])
    monitors.create_monitor(Service(store), Plan(name="云溪", q="云溪"), Alerts(only_negative=True))
    monitors.create_monitor(Service(store), Plan(name="全部", q="云溪"))
    correct_tone(store, "a-1", "negative")
    assert told(store, hook) == ["a-1"]
    take_back_correction(store, "a-1")
    correct_tone(store, "a-0", "negative", "story")
    assert told(store, hook) == []


def test_an_edit_waits_for_the_digest_like_an_arrival(store, hook):
    service, rules = Service(store), Alerts(digest_minutes=60)
    with write_turn(store) as writer:
        writer.put(prepare_all(story("a", words=RESCUE), writer.segmenter), {"a-0": 7})
    monitors.create_monitor(service, Plan(name="伤亡", q="遇难"), rules)
    write_articles(store, story("a", words=TOLL))
    assert told(store, hook, timedelta(minutes=-1)) == []
    assert told(store, hook, timedelta(minutes=61)) == ["a-0"]


def test_new_stories_are_those_of_a_scan_of_every_past_state(store):
    chance, service = random.Random(3), Service(store)
    searches = [{"q": "遇难"}, {"q": "云溪 -遇难", "source": ["云溪网"]}, {"tone": ["negative"]}]
    ever, history = [set() for _ in searches], []
    for _ in range(24):
        article = chance.choice(
            story(
                chance.choice("abcd"),
                2,
                f"云溪{chance.choice([RESCUE, TOLL])}",
                source=chance.choice(["云溪网", "临浦网"]),
                **NEUTRAL,
            )
        )
        if article.id in ids_of(service) and chance.random() < 0.35:
            tone, scope = (
                chance.choice(["negative", "positive"]),
                chance.choice(["article", "story"]),
            )
            correct_tone(store, article.id, tone, scope)
        else:
            write_articles(store, [article])
        ever = [ids | ids_of(service, **search) for ids, search in zip(ever, searches, strict=True)]
        history.append((mark_of(store), ever))

    stories = list(map(set, stories_in(store)))
    for at, search in enumerate(searches):
        matches = ids_of(service, **search)
        for mark, earlier in history:
            new = [each & matches for each in stories if not each & earlier[at]]
            assert ids_of(service, new_after=mark, **search) == set().union(*new)


def test_upkeep_makes_nothing_new_and_loses_nothing_that_is(store, new_store, tmp_path):
    write_articles(store, [*story("old", words=TOLL), *story("new", words=RESCUE)])
    write_articles(store, story("synonym", words="一人罹难"))
    mark = mark_of(store)
    write_articles(store, [*story("old", words="六人遇难"), *story("new", words=TOLL)])
    write_articles(store, story("synonym", words="两人罹难"))
    add_sets(store, [("遇难", "罹难")])
    assert new_after(store, mark) == {"new-0"}
    rebuild(store)
    assert new_after(store, mark) == {"new-0"}
    back_up(store, tmp_path / "backup")
    Backup(tmp_path / "backup").restore(restored := new_store())
    assert new_after(restored, mark) == {"new-0"}
    assert new_after(restored, mark_of(store)) == set()


def test_a_correction_during_a_rebuild_is_new_after_it(store):
    write_articles(store, story("a", **NEUTRAL))
    mark, corrected = mark_of(store), []
    rebuild(
        store,
        on_progress=lambda _: corrected or corrected.append(correct_tone(store, "a-0", "negative")),
    )
    assert new_after(store, mark, "", tone=["negative"]) == {"a-0"}


def test_an_undo_makes_nothing_new_even_where_the_revisions_are_gone(store):
    write_articles(store, story("a", words=TOLL))
    write_articles(store, story("a", words=RESCUE), recording := Recording(store, "api"))
    remove_matching(store, revisions.KIND, {"match_all": {}})
    mark = mark_of(store)
    undo_import(store, recording.id, "岚")
    assert (ids_of(Service(store), q="遇难"), new_after(store, mark)) == ({"a-0"}, set())


def test_revisions_go_with_their_article_or_with_age_and_that_floods_nobody(store, monkeypatch):
    write_articles(store, story("a", 2, TOLL))
    mark = mark_of(store)
    write_articles(store, story("a", 2, TOLL, extra={"点赞数": "9"}))
    assert not store.is_used(revisions.KIND)
    write_articles(store, story("a", 2, "六人遇难"))
    delete_article(store, "a-0")
    revisions.expire_revisions(store)
    assert [each["article_id"] for each in documents_in(store, revisions.KIND).values()] == ["a-1"]
    monkeypatch.setattr(revisions, "REVISIONS_KEPT", timedelta(0))
    revisions.expire_revisions(store)
    assert (documents_in(store, revisions.KIND), new_after(store, mark)) == ({}, set())


def test_a_look_during_a_turn_leaves_its_edits_to_the_next_and_loses_no_earlier_one(store):
    write_articles(store, [*story("a", words=RESCUE), *story("b", words=RESCUE)])
    mark = mark_of(store)
    write_articles(store, story("a", words=TOLL))
    with write_turn(store) as writer:
        edits = [*story("a", words="六人遇难"), *story("b", words=TOLL)]
        batch = prepare_all(edits, writer.segmenter)
        writer.put_over(writer.stamps_of(batch), batch)
        during, mark = new_after(store, mark), mark_of(store)
    assert (during, new_after(store, mark)) == ({"a-0"}, {"b-0"})


def test_an_edit_that_lands_behind_the_mark_is_new_once_it_is_mended(store, engine_url):
    write_articles(store, story("a", words=RESCUE))
    held = []
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = lambda r: held.append(r) or DROP if b"external_gte" in r.body else None
        with pytest.raises(EngineError):
            write_articles(proxy.store(store), story("a", words=TOLL))
        write_articles(store, story("other"))
        mark = mark_of(store)
        proxy.forward(held[0])
    mend_late_writes(store)
    assert new_after(store, mark) == {"a-0"}


def test_a_quiet_monitor_reads_no_revision_however_much_else_was_edited(store, engine_url):
    write_articles(store, [*story("a", words=TOLL), *story("b", 5)])
    mark = mark_of(store)
    write_articles(store, story("b", 5, "临浦"))
    asked = []
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = asked.append
        assert hits_of(Service(proxy.store(store)), q="遇难", new_after=mark) == []
    assert not [each for each in asked if revisions.KIND in each.path]


def test_revisions_are_indexed_as_articles_are():
    articles, kept = definition_of("articles"), definition_of(revisions.KIND)
    assert kept["settings"]["analysis"] == articles["settings"]["analysis"]
    for field, typed in kept["mappings"]["properties"].items():
        own = field in ("article_id", "since", "until")
        assert own or typed == articles["mappings"]["properties"][field]
