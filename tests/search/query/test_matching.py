"""Which articles a query finds, and what is marked in them."""

import re
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.article import Article
from corpus.errors import InputError
from corpus.text.folding import fold
from indexer.writing.writer import write_articles
from search.paging.highlight import Highlighter
from search.service import Service
from tests.searching import hits_of, ids_of, prose

TEXTS = {
    "sauce": "云溪江桥牌酱油",
    "bank": "临江农业发展银行",
    "model": "型号QH2207_B_3",
    "team": "其中，国家队",
    "taiwan": "臺灣ＡＩ產業",
    "road": "云溪，溪江路",
    "said": "He said:  C++ beats COVID-19 😀",
    "phone": "新款5G手机带动A股",
}


@pytest.fixture(scope="module")
def service(new_store):
    store = new_store()
    write_articles(store, [Article(id=name, content=text) for name, text in TEXTS.items()])
    return Service(store)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("云溪江", {"sauce"}),
        ("农业", {"bank"}),
        ("农", {"bank"}),
        ("qh2207", {"model"}),
        ("qh220", set()),
        ("中国", set()),
        ("台湾ai", {"taiwan"}),
        ("ai", {"taiwan"}),
        ("c++ covid-19", {"said"}),
        ('"said: c++"', {"said"}),
        ("😀", {"said"}),
        ("5G手机 a股", {"phone"}),
        ("G手机", {"phone"}),
        ("云溪 -酱油", {"road"}),
        ("江+(酱油|银行)", {"sauce", "bank"}),
        ("-江 -手机 -ai -qh2207", {"team", "said"}),
        ("title:云溪", set()),
        ("", set(TEXTS)),
    ],
)
def test_query(service, query, found):
    assert ids_of(service, q=query) == found


def test_the_largest_allowed_queries_run(service):
    many = "|".join(["酱油", *(prose(seed, 6) for seed in range(499))])
    deep = "酱油"
    for _ in range(8):
        deep = f"(云溪 {deep}|无此词)"
    assert ids_of(service, q=many) == ids_of(service, q=deep) == {"sauce"}


@given(st.text())
def test_folding_keeps_offsets_and_settles_in_one_pass(text):
    assert len(fold(text)) == len(text)
    assert fold(fold(text)) == fold(text) == "".join(map(fold, text))


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("臺灣ＡＩ產業", "台湾ai", "<mark>臺灣ＡＩ</mark>產業"),
        ("甲\n\n刚换的电脑", "电脑", "甲\n\n刚换的<mark>电脑</mark>"),
        ("云溪商会云溪分会", "云溪", "<mark>云溪</mark>商会<mark>云溪</mark>分会"),
        ("said AI", "ai -said", "said <mark>AI</mark>"),
        ("云溪江", "云溪|云溪江", "<mark>云溪江</mark>"),
        ("<img src=x onerror=1>", "img", "&lt;<mark>img</mark> src=x onerror=1&gt;"),
    ],
)
def test_marks(text, query, marked):
    assert Highlighter(query).title(text).html() == marked
    assert Highlighter(query).snippet(text).html() == marked


@given(st.integers(0, 400), st.integers(0, 400))
def test_a_snippet_holds_the_first_keyword(before, after):
    snippet = Highlighter("云溪").snippet("山" * before + "雲溪" + "川" * after)
    assert re.fullmatch("…?山*<mark>雲溪</mark>川*…?", snippet.html())
    assert len(snippet.text) <= 142


def test_a_title_match_ranks_first(store):
    write_articles(
        store,
        [
            Article(id="body", title="今日要闻", content="停水通知：停水一天，停水期间请储水。"),
            Article(id="title", title="城东停水", content=prose(1, 300)),
        ],
    )
    assert [hit.id for hit in hits_of(Service(store), q="停水")] == ["title", "body"]


def test_filters_and_sorts(store):
    def article(name, moment, **fields):
        published_at = moment and datetime.fromisoformat(moment)
        return Article(id=name, content=prose(name), published_at=published_at, **fields)

    write_articles(
        store,
        [
            article("early", "2025-02-28T15:59:59Z", source="云溪日报", category="民生"),
            article("first", "2025-02-28T16:00:00Z", source="临江晚报", category="民生"),
            article("last", "2025-03-01T15:59:59Z", source="云溪日报"),
            article("recent", datetime.now().astimezone().isoformat()),
            article("undated", None),
        ],
    )
    service = Service(store)
    assert ids_of(service, since="2025-03-01", until="2025-03-01") == {"first", "last"}
    assert ids_of(service, until="2025-03-01 00:00") == {"early", "first"}
    assert ids_of(service, since="24h") == {"recent"}
    assert ids_of(service, source=["云溪日报", "临江晚报"], category=["民生"]) == {"early", "first"}
    by_age = ["early", "first", "last", "recent"]
    assert [hit.id for hit in hits_of(service, sort="oldest")] == [*by_age, "undated"]
    assert [hit.id for hit in hits_of(service, sort="newest")] == [*by_age[::-1], "undated"]
    with pytest.raises(InputError, match="since must be a date"):
        ids_of(service, since="03/01/2025")
