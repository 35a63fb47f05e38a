"""An article is reachable whatever its id, and no address leads to another article."""

from urllib.parse import quote

import pytest

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.searching import prose

pytestmark = pytest.mark.slow

IDS = [
    *("a/copies", "a/related", "a/spread", "a/differences", "a/split", "a/", "/a", "a//b"),
    *("a\nb", "a\r\nb", "a\rb", "a\n", "a/copies\n", "a%2Fcopies", "%", "a?b", "a#b", "a+ b"),
    *(".", "..", "a/../b", "-"),
]


def in_path(article_id, action=""):
    # A client would resolve these two, unless their dots are escaped.
    segment = {".": "%2E", "..": "%2E%2E"}.get(article_id, quote(article_id, safe=""))
    return f"/api/articles/{segment}{action}"


def in_query(article_id, action=""):
    return f"/api/articles/-{action}?id={quote(article_id, safe='')}"


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, [Article(id="a", content=prose("a"))])
    return store


@pytest.mark.parametrize(
    ("article_id", "address"),
    [*((each, in_path) for each in IDS), *((each, in_query) for each in ("../b", "b/copies"))],
)
def test_every_route_reaches_the_article(store, client, article_id, address):
    write_articles(store, [Article(id=article_id, content=prose("a"))])

    def get(action=""):
        return client.get(address(article_id, action)).raise_for_status().json()

    assert get()["id"] == article_id
    assert {hit["id"] for hit in get("/copies")["hits"]} == {"a", article_id}
    assert get("/spread")["articles"] == 2
    assert get("/differences")
    assert get("/related") == {"hits": []}

    client.post(address(article_id, "/split")).raise_for_status()
    assert [hit["id"] for hit in get("/copies")["hits"]] == [article_id]
    assert client.delete(address(article_id)).status_code == 204
    assert client.get(address(article_id)).status_code == 404
    assert client.get(in_path("a")).json()["id"] == "a"


def test_a_plain_slash_belongs_to_the_id_unless_an_action_follows(new_store, client_of):
    client = client_of(new_store())
    records = [{"id": each, "content": prose(each)} for each in ("x/y", "x/y/copies", "x/", "x%y")]
    client.post("/api/articles", json=records).raise_for_status()
    for plain in ("x/y", "x/", "x%y"):
        assert client.get(f"/api/articles/{plain}?id=ignored").json()["id"] == plain
    for path, listed in (("x/y/copies", "x/y"), ("x/y/copies/%63opies", "x/y/copies")):
        assert client.get(f"/api/articles/{path}").json()["hits"][0]["id"] == listed


@pytest.mark.parametrize("reader", ["u\n", "u\nv", "u/feed"])
def test_a_reader_is_forgotten_and_no_other(store, client, reader):
    write_articles(store, [Article(id="b\n/copies", content=prose("b"))])
    events = [{"user_id": u, "item_id": "b\n/copies", "action": "bookmark"} for u in ("u", reader)]
    client.post("/api/events?wait=true", json=events).raise_for_status()

    def bookmarks(user_id):
        found = client.get("/api/bookmarks", params={"user_id": user_id}).json()["hits"]
        return [hit["id"] for hit in found]

    path = f"/api/readers/{quote(reader, safe='')}"
    assert client.get(f"{path}/feed").status_code == 200
    assert client.delete(path).status_code == 204
    assert (bookmarks(reader), bookmarks("u")) == ([], ["b\n/copies"])
    client.delete("/api/bookmarks", params={"user_id": "u", "item_id": "b\n/copies"})
    assert bookmarks("u") == []
    client.delete(in_path("b\n/copies")).raise_for_status()
