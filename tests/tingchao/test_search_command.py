import json

import pytest

from corpus.errors import InputError
from indexer.writing.writer import write_articles
from search.query.criteria import FILTERS, distance_for
from tests.searching import story


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(
        store, [*story("a", 3, title="[b]停水", source="云溪日报"), *story("b", minutes=9)]
    )
    return store


def test_results_are_printed_with_copies_and_a_way_on(tingchao):
    printed = tingchao("search", "云溪", "--sort", "oldest", "--size", "1").stdout
    assert printed.startswith("[b]停水\n")
    assert "云溪日报 · 2025-03-01 12:00 · 3 copies" in printed
    assert "4 articles, 2 results." in printed
    way_on = printed.split()[-1]
    rest = tingchao("search", "云溪", "--sort", "oldest", "--json", way_on).stdout
    assert [hit["id"] for hit in json.loads(rest)["hits"]] == ["b-0"]


@pytest.mark.parametrize("command", ["search", "export", "topics", "delete", "monitor add"])
def test_a_command_that_takes_a_search_offers_every_filter(tingchao, command):
    offered = tingchao(*command.split(), "--help").stdout.split()
    assert [offered.count(f"--{name.replace('_', '-')}") for name in FILTERS] == [1] * len(FILTERS)


def test_a_similarity_chooses_simhash(tingchao):
    page = tingchao("search", "--similarity", "0.85", "--source", "云溪日报", "--json").stdout
    assert [hit["copies"] for hit in json.loads(page)["hits"]] == [3]
    assert "go with" in str(tingchao("search", "--similarity", "1", "--dedup", "off").exception)


def test_similarities_and_distances():
    assert [distance_for(share) for share in (1, 61 / 64, 0.95, 0.85)] == [0, 3, 3, 9]
    with pytest.raises(InputError):
        distance_for(0.8)
