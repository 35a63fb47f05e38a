from datetime import timedelta
from itertools import combinations

import numpy as np
import pytest

from corpus.article import Article
from corpus.gist import gists_of
from corpus.text.words import segmenter_for
from corpus.topics import clusters_of, linked
from tests.happenings import happenings
from tests.planting import document_of
from tests.searching import NOON


def grouped(articles):
    segmenter = segmenter_for()
    gists = gists_of([(document_of(each), 1) for each in articles], segmenter)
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


@pytest.mark.parametrize("label", ["", "北岭快讯：", "【市场动态】", "公司观察丨"])
def test_firms_that_announce_the_same_thing_stay_apart(label):
    reasons = {
        "青禾物流": "仓库起火烧毁大批纸箱，客户索赔尚未了结，车队停运两个月，保险理赔仍在协商。",
        "松浦电缆": "铜价上涨推高成本，海外订单推迟交货，新建厂房开始折旧，汇率波动带来损失。",
        "云溪果业": "霜冻导致秋梨减产，冷库租金增加，门店关闭十家，果汁新品销路不畅。",
    }
    notices = [
        Article(
            id=firm,
            title=f"{label}{firm}：预计全年净利润亏损",
            content=f"{firm}发布业绩预告，预计全年净利润为负。{reason}",
            published_at=NOON,
        )
        for firm, reason in reasons.items()
    ]
    follow_up = Article(
        id="追问",
        title="一场大火之后，青禾物流为何亏损",
        content="仓库起火以来，青禾物流的车队一直停运。",
        published_at=NOON,
    )
    assert grouped([*notices, follow_up]) == [["云溪果业"], ["松浦电缆"], ["追问", "青禾物流"]]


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
