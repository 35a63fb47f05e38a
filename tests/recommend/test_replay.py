import json
import math
import random

import pytest

from recommend.build import build_neighbours
from recommend.events import ACTIONS, record_events
from recommend.replay.player import Replay
from recommend.settings import RecommendSettings
from tests.recommending import acts_of, at, document, event, put, views

DAY = 24 * 60
WORDS = ["停水", "地铁", "暴雨", "招生", "联赛", "丰收", "票价", "抢修", "预警", "听证"]
SETTINGS = RecommendSettings(
    popular_after=4, live_days=1, live_readers=4, crowd_readers=10, busy_visits=300
)


@pytest.fixture(scope="module")
def site(new_store):
    """Four days of articles, some of them copies, and of readers who prefer the newest."""
    pick = random.Random(3)
    documents = [
        document(
            f"a{n:02}",
            "".join(WORDS[n % 2 :: 2]),
            story=f"s{n - (n % 7 == 1)}",
            keywords={word: pick.random() for word in pick.sample(WORDS, 3)},
            published_at=at(n * 100),
        )
        for n in range(58)
    ]
    events = [
        event(
            f"u{pick.randrange(25)}",
            f"a{max(minute // 100 - pick.randrange(9), 0):02}",
            minute,
            action,
        )
        for minute, action in zip(range(0, 4 * DAY, 6), pick.choices(ACTIONS, k=960), strict=True)
    ]
    put(store := new_store(), documents)
    return store, documents, events


@pytest.mark.slow
def test_the_api_serves_the_lists_that_the_replay_scores(site, store, client_of):
    whole, documents, events = site
    client = client_of(store, recommend=SETTINGS)
    replay = Replay(whole, acts_of(events), SETTINGS)
    built = compared = 0
    for number, move in enumerate(replay.moves(days=2)):
        if number % 29:
            continue
        put(store, [each for each in documents if each["oldest"] <= replay.history.now])
        if built != replay.history.build.arrival:
            record_events(store, events[: (built := replay.history.build.arrival)])
            assert build_neighbours(store, SETTINGS).pace == replay.history.build.pace
        record_events(store, events[: replay.played], wait=True)
        for strategy in ("auto", "cf", "trending", "keywords"):
            params = {"strategy": strategy, "user_id": move.user_id}
            hits = client.get(f"/api/articles/{move.source.id}/related", params=params).json()[
                "hits"
            ]
            replayed = replay.shown(move, strategy, 10)
            assert [hit["id"] for hit in hits] == [each.article_id for each in replayed]
            assert [hit["score"] for hit in hits] == pytest.approx(
                [each.score for each in replayed]
            )
            compared += len(hits)
    assert compared > 300
    assert replay.history.build.pace


@pytest.mark.slow
def test_later_events_and_articles_change_no_list(site):
    store, documents, events = site
    published = {each["id"]: each["oldest"] for each in documents}

    def lists(events, days):
        replay = Replay(store, acts_of(events), SETTINGS)
        for move in replay.moves(days):
            shown = replay.shown(move, "auto", 10)
            assert all(published[each.article_id] <= replay.history.now for each in shown)
            yield [each.article_id for each in shown]

    without_last_day = list(lists(events[:-240], days=1))
    assert len(without_last_day) > 40
    assert list(lists(events, days=2))[: len(without_last_day)] == without_last_day


def test_evaluate_reports_a_known_answer_for_ids_without_articles(store, tingchao):
    earlier = [*views("u", "abc"), *views("v", "ab"), event("x", "a"), event("y", "a")]
    # x moves on to the second of a's neighbours, and y to a story that nobody has seen.
    record_events(store, [*earlier, event("x", "c", 2 * DAY), event("y", "z", 2 * DAY)])
    result = tingchao("recommend", "evaluate", "--days", "1", "--strategy", "cf", "--json")
    assert json.loads(result.stdout) == {
        "cf": {"moves": 2, "hit_rate": 0.5, "ndcg": 1 / math.log2(3) / 2, "coverage": 0.5}
    }
    assert "hit rate@10" in tingchao("recommend", "evaluate").stdout
