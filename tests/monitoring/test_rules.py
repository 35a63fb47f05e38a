"""Which news a monitor tells, and when."""

import secrets
from datetime import datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.records import Records
from indexer.stories.decisions import merge_stories, split_articles, undo_decision
from indexer.writing.writer import delete_article, write_articles
from monitoring import monitors
from monitoring.alerts import deliver_alerts
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.spikes import Spike
from monitoring.status import status_of
from monitoring.surges import busiest
from outbound.channels.webhooks import Webhook
from search.paging.ranking import WINDOW
from search.service import Service
from tests.searching import hits_of, story

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


class Desk:
    """One monitor, on a word of its own."""

    def __init__(self, store, hook, **rules):
        self.service, self.hook = Service(store, public_url="https://desk.test"), hook
        self.word, self.now = f"w{secrets.randbelow(10**9):09}", datetime.now(self.service.zone)
        plan = Plan(name="供水", q=self.word)
        self.monitor = monitors.create_monitor(self.service, plan, Alerts(**rules))

    def publish(self, seed, copies=1, ago=timedelta(0), apart=timedelta(0), **fields):
        (text,) = story(self.word + str(seed), words=self.word, **fields)
        times = [self.now - ago - apart * number for number in range(copies)]
        changes = [{"id": secrets.token_hex(8), "published_at": at} for at in times]
        write_articles(self.service.store, [text.model_copy(update=each) for each in changes])

    def newest_first(self):
        return [hit.id for hit in hits_of(self.service, q=self.word, dedup="off", sort="newest")]

    def shown(self):
        return [(each.gained, each.copies) for each in status_of(self.service, self.monitor).surges]

    def told(self, later=timedelta(0), style="json"):
        self.hook.received.clear()
        reports = deliver_alerts(self.service, Webhook(self.hook.url, style), self.now + later)
        assert [each.failure for each in reports] == [None]
        return self.hook.received[0][1] if self.hook.received else None


@pytest.fixture
def desk(store, hook):
    yield lambda **rules: Desk(store, hook, **rules)
    for monitor in monitors.list_monitors(Service(store)):
        monitors.delete_monitor(Service(store), monitor.id)


def test_an_alert_names_the_first_publisher_and_keeps_links_whole(desk):
    desk = desk()
    link = "https://posts.test/@yunxi/1"
    desk.publish("a", source="临浦晚报", title="城东停水")
    desk.publish("a", ago=timedelta(hours=2), source="云溪日报", title="城东停水", url=link)
    _, entry, page, original, _ = desk.told(style="wecom")["text"]["content"].splitlines()
    assert entry == "1. 城东停水（云溪日报，2 篇）"
    assert page.startswith("https://desk.test/story?id=")
    assert original == link


def test_a_known_story_surges_once_and_again_when_it_has_tripled(desk):
    desk = desk(surge=10)
    desk.publish("a", 40, ago=timedelta(days=9))
    assert desk.told()["surges"] == []
    desk.publish("a", 9)
    assert desk.told() is None
    desk.publish("a", 1)
    message = desk.told()
    assert (message["new_stories"], [each["gained"] for each in message["surges"]]) == (0, [10])
    desk.publish("a", 19)
    assert desk.told() is None
    desk.publish("a", 1)
    assert [(each["gained"], each["copies"]) for each in desk.told()["surges"]] == [(30, 70)]


@pytest.mark.parametrize(
    ("spread", "surges"),
    [
        ({"ago": timedelta(days=365)}, 0),
        ({"apart": timedelta(minutes=8)}, 0),
        ({"ago": timedelta(minutes=50), "apart": timedelta(minutes=5)}, 1),
    ],
    ids=["an archive", "a trickle", "a crawler that lags"],
)
def test_a_surge_goes_by_publication_time(desk, spread, surges):
    desk = desk(surge=10)
    desk.publish("a", 12, **spread)
    assert len(desk.told()["surges"]) == surges


@pytest.mark.parametrize("act", ["split", "delete", "merge"])
def test_a_surge_stays_with_its_story_and_is_not_told_again(desk, store, act):
    desk = desk(surge=10, new_stories=False)
    desk.publish("a", 12, ago=timedelta(minutes=2), apart=timedelta(seconds=5))
    desk.publish("b", 3, ago=timedelta(minutes=30))
    assert len(desk.told()["surges"]) == 1
    newest, *_, other = desk.newest_first()
    decision = {
        "split": lambda: split_articles(store, [newest]),
        "delete": lambda: delete_article(store, newest),
        "merge": lambda: merge_stories(store, newest, other),
    }[act]()
    assert desk.shown() == [(12, 15) if act == "merge" else (11, 11)]
    desk.publish("a", ago=timedelta(minutes=3))
    assert desk.told() is None
    if decision:
        undo_decision(store, decision.id)
        desk.publish("a")
        assert (desk.shown(), desk.told()) == ([(12, 14)], None)


def test_a_surge_that_a_mistaken_merge_made_goes_when_that_is_undone(desk, store):
    desk = desk(surge=10, new_stories=False)
    desk.publish("a", 6, ago=timedelta(minutes=1))
    desk.publish("b", 6)
    first, *_, last = desk.newest_first()
    merge = merge_stories(store, first, last)
    assert len(desk.told()["surges"]) == 1
    undo_decision(store, merge.id)
    assert desk.shown() == []


def test_a_surge_that_names_one_article_as_format_2_did_is_not_told_again(desk, store):
    desk = desk(surge=3, new_stories=False)
    desk.publish("a", 3)
    desk.told()
    (spike,) = Records(store, Spike).holding("monitor_id", [desk.monitor.id])
    Records(store, Spike).put(spike.but(copies=()))
    desk.publish("a")
    assert (desk.told(), desk.shown()) == (None, [(3, 4)])


def test_the_largest_surge_comes_first(desk):
    desk = desk(surge=2, new_stories=False)
    for seed, copies in enumerate([3, 6, 2, 5, 4]):
        desk.publish(seed, copies)
    assert [each["gained"] for each in desk.told()["surges"]] == [6, 5, 4, 3, 2]


def test_more_past_surges_than_one_search_returns_stop_no_alert(desk, store):
    desk = desk(surge=2)
    past = {"monitor_id": desk.monitor.id, "turn": 1, "at": desk.now, "since": desk.now}
    spikes = (Spike(id=f"s{n}", article_id=f"a{n}", articles=2, **past) for n in range(WINDOW + 1))
    Records(store, Spike).put(*spikes)
    desk.publish("a", 2)
    assert len(desk.told()["surges"]) == 1


@given(st.dictionaries(st.integers(0, 30), st.integers(1, 5)), st.integers(1, 10))
def test_the_busiest_window_is_that_of_a_scan(counts, window):
    sums = [sum(n for at, n in counts.items() if end - window < at <= end) for end in range(31)]
    assert busiest(sorted(counts.items()), window) == max(sums)


def test_volume_is_judged_against_the_same_hour_of_earlier_days(desk):
    desk = desk(volume=3, new_stories=False)
    for days in range(1, 5):
        desk.publish(days, 5, ago=timedelta(days=days, minutes=30))
    desk.publish("at another hour", 90, ago=timedelta(hours=5))
    desk.publish("a", 14)
    assert desk.told() is None
    desk.publish("b", 1)
    volume = desk.told()["volume"]
    assert (volume["articles"], volume["usual"]) == (15, 5)
    assert volume["since"].startswith(f"{desk.now - timedelta(hours=1):%Y-%m-%dT%H:%M}")
    desk.publish("c", 10)
    assert desk.told() is None


def test_a_story_is_told_once_a_listed_source_takes_it_up(desk):
    desk = desk(only_sources=["云溪日报"], only_negative=True)
    bad, good = {"extra": {"倾向": "负面"}}, {"extra": {"倾向": "正面"}}
    desk.publish("a", source="临浦晚报", ago=timedelta(hours=1), **bad)
    desk.publish("b", source="云溪日报", **good)
    assert desk.told() is None
    desk.publish("a", source="云溪日报", **bad)
    (told,) = desk.told()["stories"]
    assert (told["source"], told["first_publisher"]["source"]) == ("云溪日报", "临浦晚报")


@pytest.mark.parametrize("breaks", [False, True])
def test_quiet_hours_hold_alerts_and_lose_none(desk, breaks):
    now = datetime.now(Service(None).zone)
    start, end = ((now + timedelta(hours=hours)).time() for hours in (-1, 6))
    desk = desk(quiet_from=start, quiet_until=end, surge=5, spikes_break_quiet=breaks)
    desk.publish("a")
    assert desk.told() is None
    desk.publish("b", 5)
    at_night, in_the_morning = desk.told(), desk.told(later=timedelta(hours=7))
    message, nothing = (at_night, in_the_morning) if breaks else (in_the_morning, at_night)
    assert (message["new_stories"], len(message["surges"]), nothing) == (2, 1, None)


def test_quiet_hours_may_span_midnight():
    night = Alerts(quiet_from=time(22), quiet_until=time(7))
    quiet = [hour for hour in range(24) if night.is_quiet(datetime(2025, 3, 1, hour))]
    assert quiet == [*range(7), 22, 23]


def test_a_digest_gathers_stories_until_its_time(desk):
    desk = desk(digest_minutes=60)
    for seed in "ab":
        desk.publish(seed)
        assert desk.told() is None
    assert desk.told(later=timedelta(minutes=61))["new_stories"] == 2


def test_a_put_without_alerts_keeps_them(client, desk):
    plan = {"name": "供水", "q": "云溪"}
    path = (
        "/api/monitors/"
        + client.post("/api/monitors", json=plan | {"alerts": {"surge": 50}}).json()["id"]
    )
    assert client.put(path, json=plan).json()["alerts"]["surge"] == 50
    assert client.put(path, json=plan | {"alerts": {}}).json()["alerts"]["surge"] is None
    assert client.put(path, json=plan | {"alerts": {"quiet_from": "22:00"}}).status_code == 422
