import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from corpus.mentions import Names
from corpus.mentions.finding import Finder, Text
from corpus.text.folding import fold
from corpus.text.matching import joint_readings, readings


def counted(names: Names, content: str, title: str = "") -> list[str]:
    text = Text(Article(title=title, content=content))
    return [text.as_written(*span) for span in text.occurrences(names).counted]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("云帆", "雲帆发布新车，云帆涨价", ["雲帆", "云帆"]),
        ("Nova", "ＮＯＶＡ发布nova7，不是innovation", ["ＮＯＶＡ", "nova"]),
        ("Nova X", "新款 Nova\n X 上市", ["Nova\n X"]),
        ("云帆", "云\u200b帆上市", ["云\u200b帆"]),
        ("云帆", "白云，帆船", []),
        ("沉默科技", "沈默科技上市", ["沈默科技"]),
        (" ", "云 帆", []),
    ],
)
def test_a_name_occurs_as_a_keyword_does(name, content, expected):
    assert counted(Names(name), content) == expected


def test_a_name_does_not_run_from_the_title_into_the_body():
    assert counted(Names("云帆"), "帆船出海", title="蓝天白云") == []


def test_names_that_overlap_are_one_occurrence():
    assert counted(Names("云帆", ("云帆汽车", "帆汽")), "云帆汽车和云帆") == ["云帆汽车", "云帆"]


def test_only_what_is_inside_an_excluded_phrase_is_left_out():
    names = Names("云帆", ("云帆济世堂",), excluded=("直挂云帆", "云帆济"))
    assert counted(names, "直掛雲帆。云帆济沧海。云帆济世堂开业，云帆涨价") == [
        "云帆济世堂",
        "云帆",
    ]


def test_an_excluded_phrase_without_the_name_counts_where_it_adjoins_it():
    names = Names("卡罗", excluded=("维斯塔尼",))
    assert counted(names, "卡罗·维斯塔尼说，卡罗维斯塔尼来了") == []
    assert counted(names, "维斯塔尼访问卡罗") == ["卡罗"]


_WRITING = st.text("云雲帆著着aAb1 ·・\u200b", min_size=1, max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(_WRITING, _WRITING, st.lists(_WRITING.map(lambda name: name[:3]), max_size=6))
def test_the_finder_agrees_with_a_search_for_each_name(title, content, names):
    article = Article(title=f"{title}。", content=content)
    forms = joint_readings(fold(article.title), fold(content))
    expected = [
        at
        for at, name in enumerate(names)
        if any(needle and needle in form for needle in readings(fold(name)) for form in forms)
    ]
    text = Text(article)
    assert Finder(dict(enumerate(map(Names, names)))).named_in(text) == expected
    assert [at for at, n in enumerate(names) if text.occurrences(Names(n)).counted] == expected
