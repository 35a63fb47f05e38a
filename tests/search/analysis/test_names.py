"""Filtering by sources, authors, categories and tags, and finding their names."""

import json
from itertools import product

import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.searching import prose

SOURCES = ("云溪日报", "雲溪晚報", "Harbour [Post]", None)
TAGS = ((), ("民生",), ("民生", "供水"))
ARTICLES = [
    Article(
        id=str(at),
        content=f"{'停水' if at % 3 else '停电'}，{prose(at)}",
        source=source,
        author=author,
        category=author and "本地",
        tags=tags,
    )
    for at, (source, tags, author) in enumerate(product(SOURCES, TAGS, ("林一舟", None)))
]


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, ARTICLES)
    return store


@pytest.mark.parametrize(
    ("filters", "holds"),
    [
        ({"tag": ["供水", "无"]}, lambda a: "供水" in a.tags),
        ({"exclude_source": SOURCES[:2]}, lambda a: a.source not in SOURCES[:2]),
        ({"tag": ["民生"], "exclude_tag": ["供水"]}, lambda a: list(a.tags) == ["民生"]),
        ({"exclude_author": ["林一舟", ""]}, lambda a: not a.author),
        ({"exclude_category": ["本地"]}, lambda a: not a.category),
    ],
)
def test_names_are_required_or_excluded(client, tingchao, filters, holds):
    flags = [f"--{name.replace('_', '-')}={each}" for name in filters for each in filters[name]]
    printed = json.loads(tingchao("search", "--json", "--size=100", *flags).stdout)
    answered = client.get("/api/search", params=filters | {"size": 100}).json()
    for page in (printed, answered):
        assert {hit["id"] for hit in page["hits"]} == {a.id for a in ARTICLES if holds(a)}


@pytest.mark.parametrize(
    ("field", "text", "names"),
    [
        ("source", "云溪", SOURCES[:2]),
        ("source", "日報", SOURCES[:1]),
        ("source", "ＨＡＲ [post", SOURCES[2:3]),
        ("source", ".*", ()),
        ("source", '\\d"^-~&<1-2>@#', ()),
        ("source", "k" * 1_000, ()),
        ("tag", "水", ["供水"]),
        ("author", "", ["林一舟"]),
    ],
)
def test_a_part_of_a_name_finds_it_with_the_hits_that_it_gives(client, field, text, names):
    asked = {"q": "停水", "field": field, "text": text, field: "无", f"exclude_{field}": names}
    found = client.get("/api/search/names", params=asked).json()["names"]
    assert {each["name"] for each in found} == set(names)
    for each in found:
        counted = client.get("/api/search/count", params={"q": "停水", field: each["name"]})
        assert counted.json()["articles"] == each["articles"]


def test_the_command_lists_the_commonest_and_says_that_there_are_more(tingchao):
    result = tingchao("names", "tag", "--size=1")
    assert result.stdout == "16\t民生\n"
    assert "There are more" in result.stderr


def test_a_monitor_takes_the_same_filters(client, tingchao):
    added = tingchao("monitor", "add", "供水", "", "--tag=供水", "--exclude-source=云溪日报")
    plan = client.get(f"/api/monitors/{added.stdout.strip()}").json()["plan"]
    assert (plan["tag"], plan["exclude_source"]) == (["供水"], ["云溪日报"])
