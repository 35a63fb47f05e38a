"""Spaces, invisible characters, regional words, reposts and fields."""

import pytest

from corpus.article import Article
from indexer.files import ReadOptions, article_from_record
from indexer.writing.writer import write_articles
from search.paging.highlight import Highlighter
from search.service import Service
from tests.searching import hits_of, ids_of, prose

TEXTS = {
    "tram": "北岭电车 7 号线 5 月 20 日试跑，车上装了 AI 摄像头",
    "watch": "青禾推出 Luma 40 手表，可连 6G 基站",
    "cars": "远帆GT9Max和zPad12一起亮相，另有K30",
    "hidden": "北岭断\u200b电抢修，送\u00ad水车已到，暖\u200d气照常",
    "split": "Luma\u200bBand 开卖",
    "taiwan": "遊客望著海面乾著急，船隻隨著潮水漂走；當局回覆稱已瞭解，將修訂計畫",
    "mainland": "游客望着海面干着急，船只随着潮水漂走；当局回复称已了解，将修订计划",
    "famous": "这位著名的画师设计画册，望著名山",
    "envoy": "特使哈桑·北岭抵达",
}
ARTICLES = [
    *(Article(id=name, content=text) for name, text in TEXTS.items()),
    article_from_record(
        {"id": "repost", "正文": "转发微博", "源微博正文": "青禾码头今起封航"}, ReadOptions()
    ),
    Article(id="tagged", title="明早通车", tags=("北岭塌方", "路况"), source="北嶺晚報 FM"),
    Article(id="daily", title="塌方", content="道路中断", source="云溪日报", author="林一"),
    Article(id="credit", title="道路", content="塌方处已清理（来源：云溪日报）", category="民生"),
    Article(id="online", title="再现塌方", content="塌方", source="云溪日报网", author="林一帆"),
    Article(id="praised", content=prose(1), extra={"情感": "正面"}, category="副刊"),
]
BOTH = {"taiwan", "mainland"}


@pytest.fixture(scope="module")
def service(new_store):
    store = new_store()
    write_articles(store, ARTICLES)
    return Service(store)


@pytest.mark.parametrize(
    ("queries", "found"),
    [
        ('AI摄像头;电车7号线;5月20日;"7 号线"', {"tram"}),
        ("6G基站;可连6G;Luma40", {"watch"}),
        ('zPad;zPad 12;"zPad 12";远帆GT9;max', {"cars"}),
        ("K3;Pad;12Max", set()),
        ("断电;送水;暖气;断\u200b电", {"hidden"}),
        ("LumaBand;Band", {"split"}),
        ("干着急;望着;随着;著急;隨著;了解;瞭解;回复;回覆;计划", BOTH),
        ("計畫;望著", BOTH | {"famous"}),
        ("著", {"taiwan", "famous"}),
        ("着名", set()),
        ('哈桑•北岭;哈桑・北岭;"哈桑 ‧ 北岭"', {"envoy"}),
        ("封航;content:封航;微博 NEAR/9 码头", {"repost"}),
        ("tag:北岭塌方;标签：路况;source:北岭晚报fm;来源:(北岭*|无)", {"tagged"}),
        ("source:云溪日报;author:林一;作者：“林一”", {"daily"}),
        ("来源：云溪日报", {"daily", "credit"}),
        ("source:云溪*;author:(林一|林一帆)", {"daily", "online"}),
        ("source:云溪;tag:塌方", set()),
        ("塌方 -source:云溪日报;content:塌方;正文：塌;content:(塌方 -中断)", {"credit", "online"}),
        ("category:民生;塌方 -来源:(云溪日报网) -author:*", {"credit"}),
        ("分类:副刊 tone:positive;分类:副刊 倾向:正面;分类:副刊 -tone:(负面|中性)", {"praised"}),
    ],
)
def test_queries(service, queries, found):
    for query in queries.split(";"):
        assert ids_of(service, q=query) == found, query


@pytest.mark.parametrize(
    ("name", "query", "mark"),
    [
        ("tram", "电车7号线", "电车 7 号线"),
        ("cars", "zpad", "zPad"),
        ("hidden", "断电", "断\u200b电"),
        ("taiwan", "随着", "隨著"),
        ("envoy", "哈桑•北岭", "哈桑·北岭"),
    ],
)
def test_the_original_characters_are_marked(name, query, mark):
    marked = Highlighter(query).snippet(TEXTS[name])
    assert [marked.text[start:end] for start, end in marked.marks] == [mark]


def test_the_snippet_of_a_repost_shows_what_it_reposts(service):
    (hit,) = hits_of(service, q="封航")
    assert hit.snippet_html == "转发微博 // 青禾码头今起<mark>封航</mark>"
