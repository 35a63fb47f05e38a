"""Pages against a brute-force pass over the whole ranking."""

import random
from datetime import timedelta
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.paging import counting, results, simhash_judge
from search.paging.counting import count
from search.paging.results import on_latest, search_page, walk
from search.query.criteria import Dedup, Search
from search.query.errors import QueryError
from search.service import Service
from tests.planting import folded, plant, planted, tangled
from tests.searching import NOON, hits_of, pages_of, prose, story


@pytest.fixture(
    scope="module",
    params=[1, pytest.param(3, marks=pytest.mark.slow)],
    ids=["one shard", "three shards"],
)
def tangle(request, new_store):
    return tangled(new_store(request.param))


@pytest.mark.parametrize("dedup", get_args(Dedup))
@pytest.mark.parametrize("sort", ["relevance", "newest", "oldest"])
@settings(max_examples=6)
@given(
    q=st.sampled_from(["云溪|地铁", "", "停水", "云溪 -地铁"]),
    source=st.sampled_from([(), ("云溪日报",)]),
    size=st.sampled_from([7, 2, 3, 20]),
    distance=st.integers(0, 9).map(lambda less: 9 - less),
)
def test_a_walk_equals_a_brute_force_pass(tangle, sort, dedup, q, source, size, distance):
    service, bodies = tangle
    criteria = {"q": q, "source": source, "sort": sort, "max_distance": distance}
    ranked = hits_of(service, **criteria, dedup="off")
    expected = [(each[0].id, len(each)) for each in folded(ranked, dedup, distance, bodies)]

    pages = pages_of(service, size, **criteria, dedup=dedup)
    assert [(hit.id, hit.copies) for page in pages for hit in page.hits] == expected
    assert all(len(page.hits) == size for page in pages[:-1])
    assert pages[-1].hits

    search = Search(**criteria, dedup=dedup)
    total = on_latest(service, search, count)
    assert (total.articles, total.results, total.exact) == (len(ranked), len(expected), True)

    assert pages[0].prev_cursor is None
    for earlier, later in pairwise(pages[:3]):
        again = search_page(service, search, size, later.prev_cursor)
        assert again.hits == earlier.hits
        assert (again.prev_cursor is None) == (earlier.prev_cursor is None)


@pytest.mark.parametrize(("dedup", "sort"), [("story", "relevance"), ("exact", "oldest")])
def test_an_export_reads_what_the_pages_show(tangle, dedup, sort, monkeypatch):
    monkeypatch.setattr(results, "_WALK_BATCH_SIZE", 7)
    service, criteria = tangle[0], {"q": "云溪|地铁", "dedup": dedup, "sort": sort}
    _, batches = walk(service, Search(**criteria))
    read = [(each.hit.document["id"], each.copies) for batch in batches for each in batch]
    assert read == [(hit.id, hit.copies) for hit in hits_of(service, **criteria)]


def test_a_count_says_when_it_is_not_exact(tangle, monkeypatch):
    service, _ = tangle
    exact = on_latest(service, Search(), count)
    monkeypatch.setattr(counting, "MAX_EXACT_MATCHES", 100)
    estimate = on_latest(service, Search(), count)
    assert (estimate.articles, estimate.exact) == (120, False)
    assert estimate.results == pytest.approx(exact.results, abs=1)


def test_a_simhash_page_past_its_budget_asks_for_a_narrower_query(tangle, monkeypatch):
    monkeypatch.setattr(simhash_judge, "MAX_CANDIDATES", 5)
    with pytest.raises(QueryError, match="Narrow the query"):
        search_page(tangle[0], Search(dedup="simhash"))


@pytest.fixture(scope="module")
def crowd(new_store):
    """5,000 copies of one post ahead of 5,500 other stories."""
    chance = random.Random(3)
    post = chance.getrandbits(64)
    documents = []
    for number in range(10_500):
        moment = NOON + timedelta(seconds=number)
        article = Article(id=str(number), title="云溪", published_at=moment)
        if number < 5_000:
            documents.append(planted(article, 0, post ^ 1 << number % 64 ^ 1 << number % 61))
        else:
            documents.append(planted(article, number, chance.getrandbits(64)))
    return plant(new_store(), documents)


@pytest.mark.parametrize("dedup", ["story", "simhash"])
def test_a_flood_is_crossed_in_a_few_requests(crowd, dedup, monkeypatch):
    engine, requests = crowd.store.engine, []
    send = engine.search_snapshot
    monkeypatch.setattr(engine, "search_snapshot", lambda *a: requests.append(a) or send(*a))
    page = search_page(crowd, Search(q="云溪", sort="oldest", dedup=dedup))
    assert [hit.copies for hit in page.hits] == [5_000] + [1] * 19
    assert len(requests) <= (4 if dedup == "story" else 12)


def test_an_export_leaves_the_rest_of_a_flood_unread(crowd, monkeypatch):
    monkeypatch.setattr(results, "_WALK_BATCH_SIZE", 50)
    _, batches = walk(crowd, Search(sort="oldest"))
    assert [each.copies for each in next(batches)] == [5_000]
    assert [each.hit.document["id"] for each in next(batches)] == [*map(str, range(5_000, 5_050))]


def test_paging_goes_past_ten_thousand_hits(crowd):
    hits = hits_of(crowd, sort="oldest", dedup="off")
    assert [hit.id for hit in hits] == [str(number) for number in range(10_500)]


def test_a_simhash_count_is_exact_past_one_window_and_then_a_bound(crowd, monkeypatch):
    search = Search(sort="oldest", dedup="simhash")
    assert on_latest(crowd, search, count).model_dump() == {
        "articles": 10_500,
        "results": 5_501,
        "exact": True,
    }
    monkeypatch.setattr(counting, "MAX_EXACT_SIMHASH_MATCHES", 10_000)
    bound = on_latest(crowd, search, count)
    assert (bound.results, bound.exact) == (5_001, False)


@pytest.fixture(scope="module")
def imported(new_store):
    store = new_store()
    articles = [
        *(a for seed in range(25) for a in story(f"tie{seed}", words="同秒")),
        *(a for seed in range(5) for a in story(f"five{seed}", 20, words="五件")),
        *(a for seed in range(40) for a in story(f"forty{seed}", 2, words="四十")),
        Article(id="first", content=prose("later", 300), source="云溪日报", published_at=NOON),
        Article(id="copy", content=prose("later", 300) + "。转载", source="临江晚报"),
    ]
    write_articles(store, articles)
    return Service(store)


@pytest.mark.parametrize(
    ("q", "size", "page_sizes", "copies"),
    [("同秒", 10, [10, 10, 5], 1), ("五件", 20, [5], 20), ("四十", 20, [20, 20], 2)],
)
def test_pages_end_where_the_stories_do(imported, q, size, page_sizes, copies):
    pages = pages_of(imported, size, q=q, sort="newest")
    hits = [hit for page in pages for hit in page.hits]
    assert [len(page.hits) for page in pages] == page_sizes
    assert {hit.copies for hit in hits} == {copies}
    assert len({hit.story_id for hit in hits}) == len(hits)
    assert on_latest(imported, Search(q=q), count).results == len(hits)


@pytest.mark.parametrize("criteria", [{"q": "转载"}, {"source": ["临江晚报"]}])
def test_a_later_copy_is_shown_when_only_it_matches(imported, criteria):
    (hit,) = hits_of(imported, **criteria)
    assert (hit.id, hit.copies) == ("copy", 1)
    assert [each.copies for each in hits_of(imported, story_id=hit.story_id)] == [2]
