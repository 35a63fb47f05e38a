import pytest

from indexer.writing.writer import write_articles
from search.query.syntax import parse
from tests.searching import story


@pytest.fixture(scope="module")
def store(new_store):
    write_articles(store := new_store(), story("a", 2))
    return store


@pytest.mark.parametrize("route", ["", "/count", "/overview", "/export", "/folded"])
def test_a_search_parses_its_query_once(client, route):
    parse.cache_clear()
    answer = client.get(f"/api/search{route}", params={"q": "云溪 -招聘", "id": "a-0"})
    answer.raise_for_status()
    calls = parse.cache_info()
    # The overview also counts the hits of each word that it offers, which is a query of its own.
    assert calls.misses == 1 + (len(answer.json()["words"]) if route == "/overview" else 0)
