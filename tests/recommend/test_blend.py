"""`auto`, trending and the feed."""

import pytest

from recommend.events import record_events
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


def test_auto_moves_from_content_to_readers_as_evidence_grows(store, client):
    record_events(store, [event("passer-by", "rain")], wait=True)
    assert first(client.get("/api/articles/water/related")) == ("pipes", "Shares the keywords")
    readers = [each for n in range(30) for each in views(f"u{n}", ["water", "match"])]
    record_events(store, readers, wait=True)
    answer = client.get("/api/articles/water/related")
    assert first(answer) == ("match", "Readers of this also read")


def test_a_new_reader_gets_trending_stories_which_reloads_cannot_make(store, client):
    stale = [event(f"u{n}", "metro", -2 * DAY) for n in range(9)]
    reloads = [event("fan", "match", n / 10) for n in range(50)]
    record_events(store, [*stale, *reloads, event("u", "rain"), event("v", "rain")], wait=True)
    answer = client.get("/api/readers/newcomer/feed?size=4")
    assert ids_of(answer)[:3] == ["rain", "match", "metro"]
    assert [hit["reason"] for hit in answer.json()["hits"][2:]] == [
        "Trending",
        "Recently published",
    ]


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
