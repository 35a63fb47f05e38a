from datetime import timedelta
from itertools import combinations

import numpy as np
import pytest

from corpus.article import Article
from corpus.document import document_of
from corpus.gist import gists_of
from corpus.linking import linked
from corpus.topics import clusters_of
from corpus.words import segmenter_for
from tests.happenings import happenings
from tests.searching import NOON


def grouped(articles):
    segmenter = segmenter_for()
    gists = gists_of([(document_of(each, segmenter), 1) for each in articles], segmenter)
    return sorted(sorted(articles[at].id for at in each.members) for each in clusters_of(gists))


def linked_by_brute_force(likeness, least, favour):
    def score(pair):
        return likeness[np.ix_(*pair)].mean() * np.prod([min(len(g), 20) ** favour for g in pair])

    groups = [[row] for row in range(len(likeness))]
    while len(groups) > 1 and score(best := max(combinations(groups, 2), key=score)) >= least:
        groups = [each for each in groups if each not in best] + [best[0] + best[1]]
    return sorted(map(sorted, groups))


@pytest.mark.parametrize("favour", [0, 0.2])
@pytest.mark.parametrize("seed", range(5))
def test_linking_equals_a_brute_force_pass(seed, favour):
    half = np.random.default_rng(seed).random((24, 24), dtype=np.float32) ** 4
    likeness = (half + half.T) / 2
    groups = linked(likeness.copy(), 0.35, favour)
    found = sorted(np.flatnonzero(groups == each).tolist() for each in set(groups))
    assert found == linked_by_brute_force(likeness, 0.35, favour)
    assert 1 < len(found) < 24


def test_reports_of_one_happening_make_one_topic():
    assert grouped([each for each in happenings() if each.id.endswith("-0")]) == [
        ["choir-0-0"],
        ["fire-0-0", "fire-1-0", "fire-2-0"],
        ["metro-0-0", "metro-1-0"],
        ["pears-0-0"],
    ]


def test_the_same_words_a_year_later_are_another_happening():
    first, later = happenings()[0], happenings(NOON.replace(year=2026))[3]
    assert grouped([first, later]) == [["fire-0-0"], ["fire-1-0"]]


@pytest.mark.parametrize(("days", "topics"), [(30, 4), (0, 1)])
def test_an_opening_that_lasts_for_weeks_is_a_banner_and_joins_nothing(days, topics):
    opening = "北岭论坛诚聘专栏作者，欢迎工程师、教师、设计师来稿分享经验，稿酬从优，名额有限。"
    texts = ["仓库起火", "地铁开通", "秋梨丰收", "合唱演出"]
    times = [NOON, NOON, NOON, NOON + timedelta(days=days)]
    articles = [
        Article(title=text, content=opening + text, published_at=time)
        for text, time in zip(texts, times, strict=True)
    ]
    assert len(grouped(articles)) == topics


@pytest.mark.parametrize("texts", [[], ["！"], ["！", "好", "😡"], ["！", "仓库起火"]])
def test_texts_without_words_stand_alone(texts):
    articles = [Article(id=str(at), content=text) for at, text in enumerate(texts)]
    assert grouped(articles) == [[each.id] for each in articles]
