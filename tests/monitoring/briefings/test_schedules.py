"""Scheduled briefings: made once for each period, kept, and sent once through each channel."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import docx
import pytest

from engine.jobs import JobFailed
from engine.records import Records
from indexer.writing.writer import write_articles
from monitoring import monitors
from monitoring.briefings.kept import Kept, kept_briefings
from monitoring.briefings.rounds import LATEST_SENT, run_schedules
from monitoring.briefings.schedules import Schedule, Timing, set_schedule
from monitoring.channels import Address, add_channel
from monitoring.plans import Plan
from outbound import AllowList, Client
from outbound.channels.webhooks import Webhook
from search.service import Service
from tests.happenings import happenings
from tests.searching import NOON, story
from tests.stored import documents_in
from tingchao.jobs import brief

pytestmark = pytest.mark.slow


def morning(day, hour=8):
    return datetime(2025, 3, day, hour, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, happenings())
    return store


@pytest.fixture
def service(store):
    return Service(store, outbound=Client(AllowList.parse("127.0.0.1")))


@pytest.fixture
def monitor(service):
    monitor = monitors.create_monitor(service, Plan(name="云溪", q="云溪"))
    set_schedule(service, monitor.id, "daily", Timing(), NOON)
    yield monitor
    monitors.delete_monitor(service, monitor.id)
    assert not documents_in(service.store, "schedules")
    assert not kept_briefings(service.store, monitor.id)


def states(service, monitor):
    return [each.state for each in kept_briefings(service.store, monitor.id)]


def test_each_period_gets_one_also_after_downtime_a_crash_or_a_race(service, monitor, hook):
    service = replace(service, webhook=Webhook(hook.url))
    assert (run_schedules(service, morning(2, 7)), states(service, monitor)) == ([], [])
    before = Records(service.store, Schedule).get(f"{monitor.id}-daily")
    run_schedules(service, morning(2))
    Records(service.store, Schedule).put(before)  # As if it had died before noting the period.
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run_schedules, [service] * 2, [morning(10)] * 2)) == [[], []]

    kept = kept_briefings(service.store, monitor.id)[::-1]
    assert [each.ends_at for each in kept] == [morning(day) for day in range(2, 11)]
    assert [each.briefing.articles for each in kept] == [10] + [0] * 8
    assert [each.state for each in kept] == ["sent", "kept", *["sent"] * LATEST_SENT]
    told = [message["briefing"]["id"] for _, message in hook.received]
    assert told == [each.id for each in kept if each.state == "sent"]


def test_a_failing_channel_is_tried_again_and_mail_gets_the_file_once(
    service, monitor, hook, mailbox
):
    service = replace(service, mail_server=mailbox.server)
    add_channel(service, monitor.id, Address(kind="wecom", url=hook.url))
    add_channel(service, monitor.id, Address(kind="email", recipients=("chief@yunxi.test",)))
    hook.answer = (500, {})
    assert run_schedules(service, morning(2)) == ["云溪: The webhook answered HTTP 500."]
    assert states(service, monitor) == ["sending"]
    hook.answer = (200, {"errcode": 0})
    assert run_schedules(service, morning(2, 9)) == run_schedules(service, morning(2, 10)) == []

    assert (states(service, monitor), len(hook.received)) == (["sent"], 2)
    assert "相关信息 10 篇" in hook.received[-1][1]["text"]["content"]
    (mail,) = mailbox
    (attached,) = mail.iter_attachments()
    assert attached.get_filename() == "舆情简报-云溪-20250301-20250302.docx"
    dateline = docx.Document(io.BytesIO(attached.get_content())).paragraphs[2].text
    assert dateline == "监测时段：2025年3月1日08:00至3月2日08:00"


def test_the_job_reports_a_refusal_and_gives_up_after_a_week(service, monitor, hook):
    service, hook.answer = replace(service, webhook=Webhook(hook.url)), (500, {})
    run_schedules(service, morning(2))
    Records(service.store, Schedule).remove(f"{monitor.id}-daily")
    with pytest.raises(JobFailed, match="HTTP 500"):
        brief(service, 1, lambda *_: None)
    assert states(service, monitor) == ["failed"]


def test_a_kept_briefing_stays_as_it_was_made(service, monitor, client, tingchao):
    run_schedules(service, morning(2))
    path = f"/api/monitors/{monitor.id}/briefings"
    (listed,) = client.get(path).json()["briefings"]
    page = client.get(f"{path}/{listed['id']}?format=html").text
    write_articles(service.store, story("late", words="迟到"))
    monitors.change_monitor(service, monitor.id, Plan(name="别的", q="迟到"))
    assert (listed["articles"], listed["state"]) == (10, "kept")
    assert client.get(f"{path.removeprefix('/api')}/{listed['id']}").text == page
    assert tingchao("briefing", "list", monitor.id).stdout == f"{listed['id']}\t10\tkept\n"
    assert '"articles":10' in tingchao("briefing", "get", monitor.id, listed["id"]).stdout
    assert client.get(f"/api/monitors/0a/briefings/{listed['id']}").status_code == 404


def test_only_a_new_time_starts_a_schedule_anew(monitor, client, tingchao):
    path = f"/api/monitors/{monitor.id}/schedules"
    same = client.put(f"{path}/daily", json={"language": "en"}).json()
    assert datetime.fromisoformat(same["made_until"]) == NOON
    assert client.put(f"{path}/daily", json={"at": "08:00Z"}).status_code == 422
    assert tingchao("briefing", "schedule", monitor.id, "daily", "--at", "9:30").exit_code == 0
    (moved,) = client.get(path).json()["schedules"]
    assert datetime.fromisoformat(moved["made_until"]) > datetime.now(UTC) - timedelta(hours=1)
    assert tingchao("briefing", "run").exit_code == 0
    client.delete(f"{path}/daily")
    assert client.get(path).json()["schedules"] == []


@pytest.mark.parametrize(("every", "periods"), [("daily", 35), ("weekly", 5)])
def test_periods_adjoin_across_a_change_of_the_clocks(every, periods):
    timing, start = Timing(at=time(9), weekday=3), datetime(2025, 3, 6, 12, tzinfo=UTC)
    schedule = Schedule(id="s", monitor_id="m", every=every, timing=timing, made_until=start)
    due = list(schedule.due((start + timedelta(days=35)).astimezone(ZoneInfo("Europe/London"))))
    assert len(due) == periods
    assert all(old.end.timestamp() == new.first.timestamp() for old, new in pairwise(due))
    assert {each.end.time() for each in due} == {time(9)}
    assert every == "daily" or {each.end.isoweekday() for each in due} == {3}


@pytest.mark.parametrize("has_mark", [True, False], ids=["today", "format 2"])
def test_what_came_too_late_for_a_briefing_is_in_the_next_and_only_there(
    new_store, client_of, hook, has_mark
):
    def publish(title, published_at, seed=None):
        write_articles(store, story(seed or title, title=title, published_at=published_at))

    store = new_store()
    service, client = Service(store, webhook=Webhook(hook.url, "wecom")), client_of(store)
    monitor = monitors.create_monitor(service, Plan(name="遇难", q="遇难"))
    set_schedule(service, monitor.id, "daily", Timing(), NOON)
    publish("及时的遇难消息", morning(2, 5))
    publish("救援正在进行", morning(2, 6), seed="edited")
    run_schedules(service, morning(2))
    if not has_mark:
        (kept,) = kept_briefings(store, monitor.id)
        older = kept.briefing.model_copy(update={"mark": None, "made_at": datetime.now(UTC)})
        Records(store, Kept).put(kept.but(briefing=older))
    publish("五人遇难", morning(2, 6), seed="edited")
    publish("迟到的遇难消息", morning(2, 7))
    publish("本期的遇难消息", morning(2, 8))
    publish("定时之前的遇难消息", morning(1, 7))
    run_schedules(service, morning(4))

    last, second, first = kept_briefings(store, monitor.id)
    assert [each.briefing.articles for each in (first, second, last)] == [1, 1, 0]
    assert first.briefing.late == last.briefing.late == []
    late, total = second.briefing.late, second.briefing.late_total
    assert {each.lead.headline for each in late} == {"五人遇难", "迟到的遇难消息"}
    query = urlsplit(total.link).query.replace("monitor=", "q=遇难&flags_of=")
    assert len(client.get(f"/api/search?{query}").json()["hits"]) == total.articles == 2
    page = client.get(total.link).text
    assert ("迟到的" in page, "及时的" in page, "仅补录" in page) == (True, False, True)
    assert "往期补录" in client.get(f"/monitors/{monitor.id}/briefings/{second.id}").text
    assert ["另有 2" in body["text"]["content"] for _, body in hook.received] == [
        False,
        True,
        False,
    ]
