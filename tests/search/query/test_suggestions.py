import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.query.errors import QueryError
from search.query.rewrites import rewrites_of
from search.query.syntax import parse
from tests.searching import NOON


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(
        store,
        [
            Article(content="北岭明天断电", source="云溪日报", published_at=NOON),
            Article(content="北岭电厂招聘", source="北岭晚报", category="就业"),
            Article(content="Luma 手表降价"),
        ],
    )
    return store


def suggested(client, q, **filters):
    page = client.get("/api/search", params={"q": q, **filters}).json()
    assert page["hits"] == []
    for each in page["suggestions"]:
        kept = {name: value for name, value in filters.items() if name not in each["without"]}
        counted = client.get("/api/search/count", params={"q": each["q"], **kept}).json()
        assert counted["articles"] == each["articles"] > 0
    return [(each["q"], each["reason"], *each["without"]) for each in page["suggestions"]]


@pytest.mark.parametrize(
    ("query", "first", "reason"),
    [
        ("北岭AND断电", "北岭 断电", "operator"),
        ("NOT北岭", "-北岭", "operator"),
        ("北岭 not 招聘", "北岭 -招聘", "operator"),
        ("luma or zpad", "luma OR zpad", "operator"),
        ("北岭near/5断电", "北岭 NEAR/5 断电", "operator"),
        ("北岭-招聘", "北岭 -招聘", "exclusion"),
        ("北岭 断电，招聘", "北岭 (断电|招聘)", "separator"),
        ("北岭 断电/招聘", "北岭 (断电|招聘)", "separator"),
        ("来源:云溪日报,北岭晚报", "来源:(云溪日报|北岭晚报)", "separator"),
        ("luma-zpad", "luma -zpad", "exclusion"),
        ("来源:云溪", "来源:*云溪*", "field"),
        ("source: 云溪日报", "source:云溪日报", "field"),
        ('"北岭 断电"', "北岭 断电", "unquoted"),
        ("北领 -招聘", "北岭 -招聘", "same_sound"),
        ("请问电厂为什么要招聘？", "电厂 招聘", "keywords"),
        ("北岭 断电 抢修", "北岭 断电", "fewer_keywords"),
    ],
)
def test_a_mistake_gets_a_query_that_has_hits(client, query, first, reason):
    assert suggested(client, query)[0] == (first, reason)


def test_the_filter_that_removed_every_hit_is_named(client):
    assert suggested(client, "断电", source="北岭晚报", since="2025-01-01") == [
        ("断电", "filter", "source")
    ]
    assert suggested(client, "降价", source="北岭晚报", category="就业") == [
        ("降价", "filter", "source", "category")
    ]
    assert suggested(client, "北岭AND断电", category="就业") == [
        ("北岭 断电", "operator", "category")
    ]


def test_nothing_is_suggested_where_nothing_would_help(client):
    assert suggested(client, "鲸鱼搁浅") == []


def test_a_page_with_hits_tries_no_other_query(client, monkeypatch):
    monkeypatch.setattr("search.paging.results.suggestions_for", pytest.fail)
    page = client.get("/api/search", params={"q": "北岭|断电or招聘"}).json()
    assert page["hits"]
    assert page["warnings"][0].startswith("断电or招聘 was searched for as text.")


def test_the_page_and_the_command_show_them(client, tingchao):
    page = client.get("/search", params={"q": "北岭-招聘", "since": "2025-01-01"}).text
    assert "减号前要留空格" in page
    assert "%E5%8C%97%E5%B2%AD+-%E6%8B%9B%E8%81%98&amp;since=2025-01-01" in page
    assert "不限来源" in client.get("/search?q=断电&source=北岭晚报&by=topic").text
    assert "Try '北岭 -招聘': 1 article" in tingchao("search", "北岭-招聘").stdout


PIECES = st.sampled_from([*'-,&|()" ', "and", "NOT", "near/5", "title:", "来源:", "北岭", "a"])


@given(st.lists(PIECES, max_size=8).map("".join))
def test_any_query_that_parses_can_be_rewritten(query):
    try:
        parse(query)
    except QueryError:
        return
    assert query not in [each.q for each in rewrites_of(query)]
