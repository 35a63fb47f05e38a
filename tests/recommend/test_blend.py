"""`auto`, trending and the feed."""

from collections import Counter

import pytest

from recommend.build import build_neighbours
from recommend.events import record_events
from recommend.settings import RecommendSettings
from tests.recommending import document, event, ids_of, put, views

DAY = 24 * 60
TITLES = {
    "water": "云溪停水抢修",
    "pipes": "云溪停水抢修结束",
    "metro": "地铁票价调整",
    "fares": "地铁票价调整听证",
    "match": "足球联赛落幕",
    "rain": "暴雨预警",
}


@pytest.fixture(autouse=True)
def _articles(store):
    put(store, [document(key, title) for key, title in TITLES.items()])


def first(response):
    hit = response.json()["hits"][0]
    return hit["id"], hit["reason"].partition(":")[0]


def reasons(response):
    return [hit["reason"] for hit in response.json()["hits"]]


def test_auto_moves_from_content_to_readers_as_evidence_grows(store, client):
    record_events(store, [event("passer-by", "rain")], wait=True)
    assert first(client.get("/api/articles/water/related")) == ("pipes", "Shares the keywords")
    readers = [each for n in range(30) for each in views(f"u{n}", ["water", "match"])]
    record_events(store, readers, wait=True)
    answer = client.get("/api/articles/water/related")
    assert first(answer) == ("match", "Readers of this also read")


def test_a_new_reader_gets_trending_stories_which_reloads_cannot_make(store, client):
    stale = [event(f"u{n}", "metro", -2 * DAY) for n in range(9)]
    reloads = [event("fan", "match", -n * n) for n in range(50)]
    record_events(store, [*stale, *reloads, *(event(u, "rain") for u in "abcdef")], wait=True)
    answer = client.get("/api/readers/newcomer/feed?size=3")
    assert ids_of(answer)[:2] == ["rain", "metro"]
    assert reasons(answer) == ["Trending", "Trending", "Recently published"]


@pytest.mark.parametrize("built", [False, True])
def test_what_three_colleagues_read_changes_no_list(store, client, built):
    paths = ["/api/articles/water/related", "/api/readers/newcomer/feed"]
    before = [client.get(path).json() for path in paths]
    for day in range(3):
        reading = [it for u in "uvw" for it in views(u, ["water", "match", "rain"], day * DAY)]
        record_events(store, reading, wait=True)
        if built and day < 2:
            build_neighbours(store, RecommendSettings())
    assert [client.get(path).json() for path in paths] == before

    record_events(store, views("fourth", ["water", "match"], 2 * DAY), wait=True)
    answer = client.get(paths[0])
    assert ids_of(answer)[:2] == ["pipes", "match"]
    assert reasons(answer)[1] == "Readers of this also read"


def test_one_readers_step_counts_only_in_a_crowd_and_to_a_well_read_story(store, client_of):
    events = [*views("u", ["water", "match"]), *views("v", ["water", "rain"])]
    record_events(store, [*events, *(event(f"w{n}", "match", -9 * DAY) for n in range(4))])
    build_neighbours(store, RecommendSettings())

    def by_behaviour(source, crowd_readers):
        client = client_of(store, recommend=RecommendSettings(crowd_readers=crowd_readers))
        answer = client.get(f"/api/articles/{source}/related")
        listed = zip(ids_of(answer), reasons(answer), strict=True)
        return [each for each, reason in listed if reason.startswith(("Readers", "Trending"))]

    assert by_behaviour("water", crowd_readers=7) == []
    assert by_behaviour("water", crowd_readers=6) == ["match"]
    # Having nothing like it is no reason to list whatever one reader opened.
    assert by_behaviour("metro", crowd_readers=6) == by_behaviour("rain", crowd_readers=7) == []
    # This one has no words to go by.
    put(store, [document("match", "😀")])
    assert by_behaviour("match", crowd_readers=7) == []
    assert by_behaviour("match", crowd_readers=6) == ["water", "rain"]


def test_a_popular_story_is_related_only_on_a_busy_site(store, client_of):
    record_events(store, [event(f"u{n}", "match") for n in range(6)], wait=True)
    build_neighbours(store, RecommendSettings())

    def listed(path="/api/articles/water/related", **settings):
        return ids_of(client_of(store, recommend=RecommendSettings(**settings)).get(path))

    assert listed() == listed(busy_visits=6) == ["pipes"]
    assert listed(crowd_readers=6, busy_visits=7) == ["pipes"]
    assert listed(crowd_readers=6, busy_visits=6) == ["pipes", "match"]
    assert listed("/api/readers/newcomer/feed")[0] == "match"


def test_the_story_that_a_reader_came_from_has_a_say(store, client):
    others = [each for n in range(9) for each in views(f"u{n}", ["metro", "match"], -9 * DAY)]
    record_events(store, [*others, *views("me", ["metro", "water"])])
    build_neighbours(store, RecommendSettings())
    mine = client.get("/api/articles/water/related?user_id=me")
    assert ids_of(mine)[:2] == ["pipes", "match"]
    assert reasons(mine)[1] == "Read by people who read what you read"
    assert ids_of(client.get("/api/articles/water/related")) == ["pipes"]


def test_one_topic_gets_half_a_list_unless_nothing_else_is_related(store, client):
    def stories(name, count, title, words):
        keywords = dict.fromkeys(words.split(), 1)
        return [document(f"{name} {n}", title, keywords=keywords) for n in range(count)]

    def topics(path):
        return Counter(it.split()[0] for it in ids_of(client.get(path))[:10])

    put(store, stories("fire", 20, "北岭仓库起火", "北岭 仓库 起火 消防 浓烟"))
    put(store, stories("drill", 3, "北岭学校演练", "北岭 学校 演练 疏散 师生"))
    put(store, stories("rent", 2, "仓库租金上涨", "仓库 租金 上涨 物流 园区"))
    assert topics("/api/articles/fire 0/related") == {"fire": 10}
    record_events(store, [event("me", "fire 0")], wait=True)
    assert topics("/api/readers/me/feed?size=20") == {"fire": 5, "drill": 3, "rent": 2}
    put(store, stories("both", 1, "仓库起火，学校疏散", "仓库 起火 消防 学校 疏散"))
    assert topics("/api/articles/both 0/related") == {"fire": 7, "drill": 3}


def test_the_feed_prefers_recent_and_deep_interests(store, client):
    events = [event("fickle", "water", -30 * DAY), event("fickle", "metro")]
    events += [event("keen", "water", -DAY, "share"), event("keen", "metro")]
    record_events(store, events, wait=True)
    assert first(client.get("/api/readers/fickle/feed")) == ("fares", "Matches your interests")
    assert first(client.get("/api/readers/keen/feed")) == ("pipes", "Matches your interests")


def test_the_feed_follows_readers_with_the_same_history(store, client):
    others = [each for n in range(30) for each in views(f"u{n}", ["water", "match"])]
    crowd = [event(f"v{n}", "rain") for n in range(35)]
    record_events(store, [*others, *crowd, event("me", "water", 5)], wait=True)
    answer = client.get("/api/readers/me/feed")
    assert first(answer) == ("match", "Read by people who read what you read")
