"""The live path, the build, and how the two are merged."""

import pytest

from engine.backoff import backoff
from engine.store import Store
from recommend.build import build_neighbours
from recommend.events import forget_reader, record_events
from recommend.recommender import Recommender
from recommend.settings import RecommendSettings
from tests.recommending import document, event, put, scores_of, views

DAY = 24 * 60
COUNTING = RecommendSettings(factors=["behaviour"])


@pytest.fixture(autouse=True)
def _articles(store):
    put(store, [document(each) for each in "abcd"])


def cf(store, source, settings=COUNTING):
    """Asked through new objects each time, as another or a restarted process would."""
    recommender = Recommender(Store(store.engine, store.prefix), settings)
    return scores_of(recommender.related(source, "cf"))


def test_a_new_article_gets_neighbours_with_no_build_and_no_wait(store):
    record_events(store, views("u", ["a", "fresh"]))
    put(store, [document("fresh")])
    assert any(cf(store, "fresh") == {"a": 1} for _ in backoff(20))


def test_nothing_counts_twice_across_builds_retries_and_second_actions(store):
    first = views("u", "ab")
    record_events(store, first, wait=True)
    assert cf(store, "a") == {"b": 1}
    build_neighbours(store, COUNTING)
    assert cf(store, "a") == {"b": 1}

    likes = [event("u", each, 5, "like") for each in "ab"]
    record_events(store, [*first, event("u", "b", 3), event("u", "c", 4), *likes], wait=True)
    assert cf(store, "a") == {"b": 1 + 2, "c": 1}
    build_neighbours(store, COUNTING)
    assert cf(store, "a") == {"b": 1 + 2, "c": 1}


def test_the_build_is_merged_by_decay_or_by_fixed_shares(store):
    decaying = RecommendSettings(factors=["recency"], half_life_hours=24)
    record_events(store, views("u", "ab", -1))
    build_neighbours(store, decaying)
    record_events(store, views("v", "ac", 2 * DAY - 1), wait=True)
    assert cf(store, "a", decaying) == {"c": 1, "b": 0.25}
    for share, expected in [(0.25, {"b": 0.75, "c": 0.25}), (0, {"b": 0.25}), (1, {"c": 1})]:
        assert cf(store, "a", decaying.model_copy(update={"live_share": share})) == expected


def test_neighbours_follow_articles_into_new_stories(store):
    record_events(store, [*views("u", "ab"), *views("v", "cb")])
    build_neighbours(store, COUNTING)
    put(store, [document(each, story="merged") for each in ("a", "c", "unread copy")])
    assert cf(store, "unread copy") == {"b": 2}
    assert cf(store, "b") == {"a": 2}


def test_a_failed_build_leaves_the_published_one_and_old_ones_are_removed(store):
    class Failing:
        def run(self, sql, folder):
            raise OSError("No space left on device")

    assert build_neighbours(store, COUNTING).stories == 0
    record_events(store, views("u", "ab"))
    assert build_neighbours(store, COUNTING).stories == 2
    versions = store.versions("neighbours")
    with pytest.raises(OSError, match="No space"):
        build_neighbours(store, COUNTING, Failing())
    assert store.versions("neighbours") == versions
    assert len(versions) == 2
    assert cf(store, "a") == {"b": 1}


def test_a_forgotten_reader_leaves_the_scores_with_the_next_build(store):
    record_events(store, [*views("u", "ab"), *views("v", "ac")])
    build_neighbours(store, COUNTING)
    assert forget_reader(store, "u") == 2
    build_neighbours(store, COUNTING)
    assert cf(store, "a") == {"c": 1}
