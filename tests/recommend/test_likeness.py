"""Which two articles are related by what they say."""

import pytest

from recommend.likeness import alike
from recommend.sources import Card
from tests.recommending import at, document

NOTICE = "凡本网注明来源的稿件，版权均属本网所有。转载稿件须经本网书面授权，授权转载须注明本网。"


def card(title, content="", day=0, **fields):
    published = None if day is None else at(day * 24 * 60)
    made = document(title or content, title, content=content, published_at=published, **fields)
    return Card.from_document(made)


def likeness(one, other):
    return sum(each.score for each in alike(one, [other]))


RULING = card(
    "仲裁专家组裁定北岭钢材关税违规",
    "专家组认为，北岭对进口钢材加征关税违反贸易协定。专家组要求撤销关税，南湾商会欢迎这一裁决。",
)


def test_another_report_of_the_affair_is_related():
    reaction = card("南湾商会回应钢材关税裁决", "商会希望北岭尊重裁决，尽快撤销钢材关税。")
    assert likeness(RULING, reaction) == likeness(reaction, RULING) > 0


UNRELATED = {
    "one word, though in both headlines": (
        RULING,
        card(
            "云溪禁渔评估专家组：鱼类增多",
            "专家组沿江监测鱼类。专家组说，禁渔后江豚重现，渔民已转产。",
        ),
    ),
    "a copyright notice": (card("动物园猛虎伤人", NOTICE), card("公寓深夜起火", NOTICE)),
    "a notice, and the site before the headline": (
        card("云溪网-视频-动物园猛虎伤人", f"云溪网视频。{NOTICE}"),
        card("云溪网-视频-公寓深夜突然起火", f"云溪网视频。{NOTICE}"),
    ),
    "a column": (
        card("乡村观察丨早稻迎来丰收", "乡村观察栏目。"),
        card("乡村观察丨古桥修缮完工", "乡村观察栏目。"),
    ),
    "the outlet's name": (
        card("云溪晚报获悉早稻丰收", source="云溪晚报"),
        card("云溪晚报探访古桥修缮", source="云溪晚报"),
    ),
    "the terms of any trial": (
        card("仓库纵火案今日宣判", "被告人当庭认罪，辩护人请求法庭从轻处罚。"),
        card("古墓盗掘团伙受审", "被告人当庭认罪，辩护人请求法庭从轻处罚。"),
    ),
}


@pytest.mark.parametrize("shared", UNRELATED)
def test_sharing_this_relates_nothing(shared):
    one, other = UNRELATED[shared]
    assert one.keywords.keys() & other.keywords.keys()
    assert likeness(one, other) == likeness(other, one) == 0


def test_time_weakens_a_close_match_and_ends_a_loose_one():
    def by_day(title):
        source = card("北岭仓库起火，消防连夜扑救浓烟")
        return [likeness(source, card(title, day=day)) for day in (0, -7, None, 2_000)]

    today, last_week, undated, years_on = by_day("北岭仓库起火案宣判")
    assert today > last_week > undated > years_on > 0
    today, *_, years_on = by_day("商场消防演练模拟浓烟，顾客有序疏散")
    assert today > years_on == 0
