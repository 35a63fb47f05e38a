"""The route that lists a story's articles."""

import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.reprinting import article, copies, prose


@pytest.fixture(scope="module")
def client(new_store, client_of):
    store = new_store(shards=3)
    same_second = [article(f"tie/{n}", prose("a", 120), 30) for n in range(9)]
    undated = Article(id="undated", content=prose("a", 120))
    write_articles(store, [undated, *same_second, *copies("a", 5), *copies("b", 2)])
    flood = enumerate(copies("c", 105))
    write_articles(store, [each.model_copy(update={"author": f"号{n % 2}"}) for n, each in flood])
    with client_of(store) as client:
        yield client


def page(client, article_id, **parameters):
    return client.get(f"/api/articles/{article_id}/copies", params=parameters)


def test_pages_list_each_copy_once_earliest_first(client):
    pages = [page(client, "tie/3", size=5).json()]
    while pages[-1]["has_next"]:
        pages.append(page(client, "tie/3", size=5, cursor=pages[-1]["next_cursor"]).json())
    hits = [hit for each in pages for hit in each["hits"]]
    ids = [hit["id"] for hit in hits]
    assert [(len(each["hits"]), each["total"]) for each in pages] == [(5, 15)] * 3
    assert (ids[:5], ids[-1], len(set(ids))) == (["a0", "a1", "a2", "a3", "a4"], "undated", 15)
    assert hits == page(client, "a0", size=100).json()["hits"]


def test_each_copy_says_how_close_it_is_to_the_earliest(client):
    earliest, copy = page(client, "b1").json()["hits"]
    assert (earliest["overlap"], earliest["simhash_distance"]) == (1, 0)
    assert copy["overlap"] == round(116 / 128, 3)
    differing_bits = int(copy["simhash"], 16) ^ int(earliest["simhash"], 16)
    assert copy["simhash_distance"] == f"{differing_bits:b}".count("1") > 0
    assert copy["published_at"] == "2024-05-01T08:01:00+08:00"


def test_a_damaged_or_foreign_cursor_is_refused(client):
    cursor = page(client, "a0", size=1).json()["next_cursor"]
    for wrong in ("é", "AAAA", cursor[:-2], "A" + cursor):
        assert page(client, "a0", cursor=wrong).status_code == 400
    assert page(client, "b0", cursor=cursor).status_code == 400
    assert page(client, "nobody").status_code == 404


@pytest.mark.parametrize("simhash", [1, 2**63 + 5])
def test_a_simhash_has_the_same_sixteen_digits_everywhere(store, client_of, monkeypatch, simhash):
    monkeypatch.setattr("corpus.text.searchable.simhash_of", lambda _: simhash)
    write_articles(store, copies("a", 1))
    digits = {1: "0000000000000001", 2**63 + 5: "8000000000000005"}[simhash]
    assert store.engine.count(store.index("articles"), {"term": {"simhash": digits}}) == 1
    with client_of(store) as client:
        assert page(client, "a0").json()["hits"][0]["simhash"] == digits
        assert client.get("/api/articles/a0").json()["simhash"] == digits
        assert client.get("/api/search").json()["hits"][0]["simhash"] == digits


def test_every_copy_that_a_result_stands_for_can_be_reached(client):
    first = client.get("/api/search/folded", params={"id": "c7"}).json()
    asked = {"id": "c7", "cursor": first["next_cursor"]}
    second = client.get("/api/search/folded", params=asked).json()
    assert [hit["id"] for hit in first["hits"] + second["hits"]] == [f"c{n}" for n in range(105)]
    assert second["next_cursor"] is None


def test_a_spread_lists_the_top_authors(client):
    spread = client.get("/api/articles/c0/spread").json()
    assert spread["authors"] == [{"name": "号0", "articles": 53}, {"name": "号1", "articles": 52}]
    assert spread["earliest_is_certain"]
