import pytest

from indexer.writer import write_articles
from search.query.syntax import parse
from tests.searching import story


@pytest.mark.parametrize("route", ["", "/count", "/overview", "/export", "/folded"])
def test_a_search_parses_its_query_once(store, client, route):
    write_articles(store, story("a", 2))
    parse.cache_clear()
    answer = client.get(f"/api/search{route}", params={"q": "云溪 -招聘", "id": "a-0"})
    answer.raise_for_status()
    calls = parse.cache_info()
    # The overview also counts the hits of each word that it offers, which is a query of its own.
    assert calls.hits == 0
    assert calls.misses == 1 + (len(answer.json()["words"]) if route == "/overview" else 0)
