"""The heat sorts and the sums over copies, against a brute-force pass."""

from itertools import pairwise
from typing import get_args

import pytest

from corpus.engagement import COUNTS
from search.paging import heat
from search.paging.results import search_page, walk
from search.query.criteria import HEAT_SORTS, Dedup, Search
from search.query.errors import QueryError
from tests.planting import folded, tangled
from tests.searching import hits_of, pages_of


@pytest.fixture(
    scope="module",
    params=[pytest.param(1, marks=pytest.mark.slow), 3],
    ids=["one shard", "three shards"],
)
def tangle(request, new_store):
    return tangled(new_store(request.param))


def totals_of(hits):
    stated = {name: [n for hit in hits if (n := getattr(hit, name)) is not None] for name in COUNTS}
    totals = {name: sum(counts) if counts else None for name, counts in stated.items()}
    engagement = sum(stated["reposts"] + stated["comments"] + stated["likes"])
    return totals | {"copies": len(hits), "engagement": engagement}


def expected_of(tangle, sort, dedup, q):
    service, bodies = tangle
    if sort == "engagement":  # The engine's scores have 24 bits, so these two choose as equals.
        ranked = hits_of(service, q=q, sort="newest", dedup="off")
        ranked.sort(key=lambda hit: -min(hit.engagement, 20_000_000))
    else:
        ranked = hits_of(service, q=q, dedup="off")
    return {each[0].id: totals_of(each) for each in folded(ranked, dedup, 9, bodies)}


def shown(hits):
    return {hit.id: hit.model_dump(include={*COUNTS, "copies", "engagement"}) for hit in hits}


@pytest.mark.parametrize("dedup", get_args(Dedup))
@pytest.mark.parametrize("sort", HEAT_SORTS)
@pytest.mark.parametrize(("q", "size"), [("", 17), ("云溪 -地铁", 4)])
def test_a_walk_by_heat_equals_a_brute_force_pass(tangle, sort, dedup, q, size):
    service, _ = tangle
    expected = expected_of(tangle, sort, dedup, q)
    pages = pages_of(service, size, q=q, sort=sort, dedup=dedup)
    hits = [hit for page in pages for hit in page.hits]
    assert shown(hits) == expected
    heats = sorted((each[sort] for each in expected.values()), reverse=True)
    assert [getattr(hit, sort) for hit in hits] == heats
    assert all(len(page.hits) == size for page in pages[:-1])
    assert pages[-1].hits
    assert not any(page.past_heat_limit for page in pages)

    search = Search(q=q, sort=sort, dedup=dedup)
    for earlier, later in pairwise(pages):
        again = search_page(service, search, size, later.prev_cursor)
        assert again.hits == earlier.hits
        assert (again.prev_cursor is None) == (earlier.prev_cursor is None)
    _, batches = walk(service, search)
    assert [each.hit.document["id"] for batch in batches for each in batch] == list(shown(hits))


@pytest.mark.parametrize("dedup", get_args(Dedup))
def test_counts_are_summed_under_any_order(tangle, dedup):
    hits = hits_of(tangle[0], 30, q="停水", dedup=dedup)
    assert shown(hits) == expected_of(tangle, "relevance", dedup, "停水")


@pytest.mark.parametrize("sort", HEAT_SORTS)
def test_past_the_limit_each_story_still_stands_once_and_the_page_says_so(
    tangle, sort, monkeypatch
):
    monkeypatch.setattr(heat, "MAX_HOT_RESULTS", 3)
    expected = expected_of(tangle, sort, "story", "地铁")
    pages = pages_of(tangle[0], 3, q="地铁", sort=sort)
    hits = [hit for page in pages for hit in page.hits]
    assert (shown(hits), len(hits)) == (expected, len(expected))
    heats = sorted((each[sort] for each in expected.values()), reverse=True)
    assert [getattr(hit, sort) for hit in pages[0].hits] == heats[:3]
    assert not pages[0].past_heat_limit
    assert any(page.past_heat_limit for page in pages)


def test_heat_by_simhash_refuses_more_matches_than_it_can_fold(tangle, monkeypatch):
    monkeypatch.setattr(heat, "MAX_EXACT_SIMHASH_MATCHES", 100)
    with pytest.raises(QueryError, match="dedup=story"):
        search_page(tangle[0], Search(sort="copies", dedup="simhash"))
