"""The search and article routes."""

from urllib.parse import quote

import pytest
from fastapi.routing import iter_route_contexts
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.writing.writer import write_articles
from search.paging.cursor import Cursor, CursorError
from search.paging.ranking import Position
from search.query.criteria import Search
from tests.searching import NOON, prose, story


@pytest.fixture(scope="module")
def api(new_store, client_of):
    store = new_store()
    write_articles(store, [a for seed in range(5) for a in story(seed, 2, source="云溪日报")])
    return client_of(store)


@pytest.fixture(scope="module")
def emptied(new_store):
    """For tests that delete what they write."""
    return new_store()


def test_an_empty_installation_answers(client):
    assert client.get("/healthz").status_code == 200
    assert client.get("/api/search?q=云溪").json()["hits"] == []
    assert client.get("/api/search/count").json() == {"articles": 0, "results": 0, "exact": True}


def test_a_page_and_its_count(api):
    asked = {"q": "云溪", "sort": "oldest", "size": 3, "source": "云溪日报", "category": ""}
    page = api.get("/api/search", params=asked).json()
    hit = page["hits"][0]
    assert (hit["copies"], hit["published_at"]) == (2, "2025-03-01T12:00:00+08:00")
    assert hit["snippet_html"].startswith("<mark>云溪</mark>，")
    assert len(hit["simhash"]) == len(hit["story_id"]) == 16
    assert len(page["next_cursor"]) < 512
    rest = api.get("/api/search", params=asked | {"cursor": page["next_cursor"]}).json()
    assert (len(rest["hits"]), rest["has_next"], rest["next_cursor"]) == (2, False, None)
    del asked["size"]
    total = api.get("/api/search/count", params=asked).json()
    assert total == {"articles": 10, "results": 5, "exact": True}


def test_a_syntax_error_gives_its_position(api):
    answer = api.get("/api/search", params={"q": "云溪+(停水"})
    assert (answer.status_code, answer.json()["position"]) == (400, 6)


@pytest.mark.parametrize("other", [{"q": "地铁"}, {"sort": "oldest"}, {"dedup": "off"}])
def test_a_cursor_of_another_search_is_refused(api, other):
    cursor = api.get("/api/search?size=1").json()["next_cursor"]
    answer = api.get("/api/search", params=other | {"cursor": cursor})
    assert answer.status_code == 400
    assert "another search" in answer.json()["detail"]


CURSOR = Cursor("00" * 8, NOON, False, Position(-1.5, -7, 2**63 - 1))
CURSOR_TEXT = CURSOR.encode(Search())


@settings(max_examples=500)
@given(st.integers(0, len(CURSOR_TEXT)), st.integers(0, len(CURSOR_TEXT)), st.text(max_size=3))
def test_any_damage_to_a_cursor_is_noticed(start, length, junk):
    text = CURSOR_TEXT[:start] + junk + CURSOR_TEXT[start + length :]
    if text == CURSOR_TEXT:
        assert Cursor.decode(text, Search()) == CURSOR
    else:
        with pytest.raises(CursorError):
            Cursor.decode(text, Search())


@pytest.mark.parametrize("article_id", ["a1", "https://example.com/a?b=1#c", "新闻/一 号"])
def test_an_article_is_written_read_and_deleted(client_of, emptied, article_id):
    client = client_of(emptied)
    record = {
        "id": article_id,
        "title": "城东恢复供水",
        "published_at": "2025-03-01 08:00",
        "赞": 3,
    }
    assert client.post("/api/articles", json=[record]).json()["ids"] == [article_id]
    assert [hit["id"] for hit in client.get("/api/search?q=供水").json()["hits"]] == [article_id]

    path = f"/api/articles/{quote(article_id, safe='')}"
    article = client.get(path).json()
    assert (article["published_at"], article["extra"]) == ("2025-03-01T08:00:00+08:00", {"赞": "3"})
    assert client.post("/api/articles", json=[article]).json()["unchanged"] == 1
    assert client.get(f"{path}/copies").json()["hits"][0]["story_id"] == article["story_id"]

    assert client.delete(path).status_code == 204
    assert client.get("/api/search?q=供水").json()["hits"] == []
    assert client.get(path).status_code == client.delete(path).status_code == 404


def test_a_faulty_article_is_named_and_nothing_is_written(api):
    answer = api.post("/api/articles", json=[{"id": "good", "title": "供水"}, {"id": "empty"}])
    assert answer.status_code == 400
    assert "index 1" in answer.json()["detail"]
    assert api.get("/api/articles/good").status_code == 404


@pytest.mark.slow
def test_an_article_of_a_megabyte_is_found_by_its_last_words(client):
    record = {"id": "long", "content": prose(1, 1_000_000) + "云溪停水"}
    assert client.post("/api/articles", json=[record]).status_code == 200
    (hit,) = client.get("/api/search?q=云溪停水").json()["hits"]
    assert hit["snippet_html"].endswith("<mark>云溪停水</mark>")


@pytest.mark.parametrize(
    ("records", "limit"),
    [([{"title": "供水"}] * 1_001, "1,000"), ([{"content": "水" * 2_000_001}], "2,000,000")],
    ids=["batch", "article"],
)
def test_a_write_past_a_limit_is_refused_with_the_limit(api, records, limit):
    answer = api.post("/api/articles", json=records)
    assert answer.status_code == 413
    assert limit in answer.json()["detail"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_request_past_the_size_limit_is_refused(api, declared):
    pieces = [b" " * 2**20] * 65
    answer = api.post(
        "/api/articles",
        content=b"".join(pieces) if declared else iter(pieces),
        headers={"content-type": "application/json"},
    )
    assert answer.status_code == 413
    assert "64 MB" in answer.json()["detail"]


def test_requests_are_measured_and_logged_by_route(api, caplog):
    with caplog.at_level("INFO", "tingchao.requests"):
        api.get("/api/search/count?q=hush")
    assert "GET /api/search/count 200" in caplog.text
    assert "hush" not in "".join(r.message for r in caplog.records if r.name.startswith("tingchao"))
    series = 'seconds_count{method="GET",route="/api/search/count",status="200"}'
    assert series in api.get("/metrics").text


def test_every_route_is_measured_under_its_whole_path(api):
    routes = iter_route_contexts(api.app.routes)
    paths = [(each.original_route.path, each.path) for each in routes if each.methods]
    assert [(own, whole) for own, whole in paths if own != whole] == []
    assert len(paths) > 100
