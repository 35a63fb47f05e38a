"""Each factor against an example worked out on paper, in the batch and in the live path."""

import math
import random
from types import SimpleNamespace

import pytest

from recommend.events import ACTIONS
from recommend.live import live_neighbours
from recommend.replay.memory import ReplayHistory
from recommend.runners import DuckDbRunner
from recommend.settings import RecommendSettings
from recommend.sources import Card
from tests.recommending import acts_of, batch_scores, document, event, views

DAY = 24 * 60


def card(article_id, words="", **fields):
    return Card.from_document(document(article_id, keywords=dict.fromkeys(words, 1), **fields))


def live_scores(events, settings, cards=()):
    by_id = {each.item_id: Card.blank(each.item_id) for each in events}
    by_id |= {each.id: each for each in cards}
    history = ReplayHistory({each.id: each.story for each in by_id.values()}, settings)
    for act in sorted(acts_of(events)):
        history.add(act)
    catalogue = SimpleNamespace(cards=lambda _: by_id)
    return {
        (source.id, neighbour): score
        for source in by_id.values()
        for neighbour, score in live_neighbours(source, catalogue, history, settings).scores.items()
    }


@pytest.fixture(params=["batch", "live"])
def scores(request, tmp_path):
    def scores(events, *factors, cards=(), **constants):
        settings = RecommendSettings(factors=factors, **constants)
        if request.param == "live":
            return live_scores(events, settings, cards)
        return batch_scores(tmp_path, events, settings, cards)

    return scores


def close_to(expected):
    return pytest.approx(expected, rel=1e-5, abs=0)


def test_with_no_factor_the_score_counts_readers(scores):
    found = scores([*views("u", "abab"), *views("v", "abc"), *views("w", "d")])
    assert {m + n: score for (m, n), score in found.items()} == {
        **{"ab": 2, "ba": 2},
        **{"ac": 1, "ca": 1, "bc": 1, "cb": 1},
    }


def test_profile_sums_the_overlap_of_each_field_that_both_fill(scores):
    cards = [
        card("a", "甲乙丙丁", category="民生", source="云溪日报", tags=["水"]),
        card("b", "甲乙戊己庚辛壬癸子", category="民生", source="临江晚报"),
        card("c", "丑"),
        card("d"),
    ]
    found = scores(views("u", "abcd"), "profile", cards=cards, profile_floor=0.1)
    assert found["a", "b"] == close_to(2.1 / 6 + 1.1 + 0.1)
    assert found["a", "c"] == close_to(0.1 / 2)
    assert found["a", "d"] == 1


def test_behaviour_sums_shared_actions_or_takes_the_lightest(scores):
    done = {"a": "view like share", "b": "view like comment", "c": "bookmark follow"}
    events = [event("u", each, 0, action) for each in done for action in done[each].split()]
    found = scores(events, "behaviour", weights={"view": 4})
    assert found["a", "b"] == 4 + 2
    assert found["a", "c"] == found["c", "a"] == 2


def test_recency_follows_the_neighbours_time(scores):
    events = [event("u", "a"), event("u", "b", 2 * DAY), event("v", "c", 3 * DAY)]
    found = scores(events, "recency", half_life_hours=24, recency_scale=8)
    assert found == {("a", "b"): 4, ("b", "a"): 1}


def test_activity_discounts_busy_readers(scores):
    events = [*views("u", "ab"), *views("v", "abcdefgh")]
    assert scores(events, "activity")["a", "b"] == close_to(1 / (1 + 1) + 1 / (3 + 1))


def test_proximity_falls_with_the_square_of_the_steps(scores):
    found = scores(views("u", "abcd"), "proximity", max_steps=2)
    assert [found["a", "b"], found["a", "c"], found["c", "a"]] == close_to([1, 1 / 4, 0.3 / 4])
    assert ("a", "d") not in found


def test_very_popular_stories_are_damped(scores):
    events = [*views("u", "abc"), *(event(f"v{n}", "b") for n in range(7))]
    found = scores(events, popular_after=2, damping=0.5)
    assert [found["a", "b"], found["a", "c"]] == close_to([math.sqrt(2 / 8), 1])


def test_the_factors_multiply(scores):
    events = [*views("u", "abc"), event("u", "a", 0, "like"), event("u", "c", 2, "like")]
    events.append(event("u", "d", DAY + 2))
    cards = [card("a", "甲乙丙丁"), card("c", "甲")]
    factors = RecommendSettings().factors
    found = scores(events, *factors, cards=cards, profile_floor=0.1, half_life_hours=24)
    assert found["a", "c"] == close_to(1.1 / 2 * 3 * 0.5 / (2 + 1) / 2**2)


def test_copies_do_not_split_clicks(scores):
    cards = [card("b1", story="b"), card("b2", story="b")]
    found = scores([*views("u", ["a", "b1", "b2"]), *views("v", ["a", "b1"])], cards=cards)
    assert found["a", "b1"] == 2
    assert not {("a", "b2"), ("b1", "b2")} & found.keys()


def test_ancient_actions_still_rank(scores):
    found = scores([*views("u", "ab"), event("v", "c", 300 * DAY)], "recency", half_life_hours=1)
    assert found["a", "b"] > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_live_path_and_the_sql_agree_on_a_random_log(tmp_path, seed):
    pick = random.Random(seed)
    cards = [
        card(f"a{n}", pick.sample("甲乙丙丁戊己", n % 4), source=f"s{n % 3}") for n in range(25)
    ]
    events = [
        event(f"u{pick.randrange(20)}", f"a{pick.randrange(30)}", 9 * pick.randrange(300), action)
        for action in pick.choices(ACTIONS, k=400)
    ]
    settings = RecommendSettings(max_steps=6, popular_after=9)
    expected = batch_scores(tmp_path, events, settings, cards)
    assert len(expected) > 500
    assert live_scores(events, settings, cards) == close_to(expected)


@pytest.mark.slow
def test_a_build_in_slices_gives_the_scores_of_a_whole_one(tmp_path_factory):
    pick = random.Random(0)
    events = [event(f"u{n // 3}", f"a{pick.randrange(60)}", n / 1000) for n in range(120_000)]
    folders = [tmp_path_factory.mktemp("build") for _ in range(2)]
    whole = batch_scores(folders[0], events, RecommendSettings())
    sliced = batch_scores(folders[1], events, RecommendSettings(), runner=DuckDbRunner(0.2))
    assert [len(list(folder.rglob("*.parquet"))) for folder in folders] == [1, 3]
    assert sliced == close_to(whole)


@pytest.mark.slow
def test_a_crawler_neither_blows_up_the_build_nor_dominates_it(tmp_path):
    crawl = [event("crawler", str(n), n / 1000) for n in range(100_000)]
    found = batch_scores(tmp_path, crawl + views("u", ["99990", "chosen"], 99), RecommendSettings())
    assert len(found) < 200 * 40
    assert found["99990", "chosen"] > 5 * found["99990", "99991"]
