"""Deduplicated pages and totals, beside the other ways to get them."""

from functools import partial

import numpy as np

from benchmarks.measure import Timing, comparison, figure, seconds, timed
from benchmarks.workbench import Client
from engine.connection import Json
from engine.store import Store
from search.paging.pager import read_page
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

SIZE = 20
_SAMPLED_ARTICLES = 2_000


def ranking_of(store: Store, query: str) -> Ranking:
    return on_latest(Service(store), Search(q=query), lambda ranking: ranking)


def compare_pages(store: Store, api: Client, query: str) -> None:
    ranking, cursors = ranking_of(store, query), _checked_walk(api, query)
    straight = partial(store.engine.search, store.index("articles"))
    plain = ranking.request(SIZE)

    def page(number: int, **more: object) -> Json:
        return dict(api.get("/api/search", q=query, size=SIZE, cursor=cursors[number - 1], **more))

    first, baseline, deep = timed(lambda: page(1), lambda: straight(plain), lambda: page(500))
    _slower("page 1 through the HTTP API", first, "the engine, no dedup", baseline)
    _slower("page 500 through the HTTP API", deep, "page 1", first)

    counts = {"field": "story", "inner_hits": {"name": "copies", "size": 0}}
    for number in (1, 400):
        skipped = SIZE * (number - 1)
        after = read_page(ranking, skipped)[0][-1].hit.position if skipped else None
        collapsed = plain | {"collapse": counts, "from": skipped}
        ours, theirs = timed(
            partial(read_page, ranking, SIZE, after), partial(straight, collapsed), warm_up=300
        )
        _slower(f"the pager, page {number}", ours, "`collapse` with `inner_hits`", theirs)

    ours, story = timed(lambda: page(1, dedup="simhash"), lambda: page(1), runs=100, warm_up=300)
    _slower("`dedup=simhash` page 1 at distance 9", ours, "`dedup=story`", story)


def compare_totals(store: Store, api: Client, query: str) -> None:
    ranking = ranking_of(store, query)

    def total(dedup: str) -> Json:
        return dict(api.get("/api/search/count", q=query, dedup=dedup))

    stories = [story for window in ranking.values("story") for story in window]
    sample = stories[:: len(stories) // _SAMPLED_ARTICLES or 1]

    def one_query_each() -> None:
        for story in sample:
            best = ranking.request(1, only=[{"term": {"story": story}}]) | {"_source": False}
            store.engine.search(store.index("articles"), best)

    one_query_each()
    slow = seconds(one_query_each) * len(stories) / len(sample)
    (ours,) = timed(lambda: total("story"), runs=100, warm_up=200)
    baseline = f"one query an article: {slow:.1f} s, extrapolated from {len(sample):,}"
    comparison("exact total, speed-up", ours, baseline, slow / ours.median)

    simhashes = [simhash for window in ranking.values("simhash") for simhash in window]
    kept: list[int] = []
    slow = seconds(lambda: kept.append(_greedy_on_characters(simhashes)))
    assert kept == [total("simhash")["results"]]
    (ours,) = timed(lambda: total("simhash"), runs=20, warm_up=20)
    baseline = f"greedy pass on arrays of 64 characters: {slow:.1f} s, one run"
    comparison("`dedup=simhash` total, speed-up", ours, baseline, slow / ours.median)


def _checked_walk(api: Client, query: str) -> list[str]:
    """Every page's cursor, after checking that the pages add up to the count."""
    cursors, hits = [""], []
    while cursors[-1] is not None:
        page = api.get("/api/search", q=query, size=SIZE, cursor=cursors[-1])
        hits += page["hits"]
        cursors.append(page["next_cursor"])
    total = api.get("/api/search/count", q=query)
    assert len({hit["story_id"] for hit in hits}) == len(hits) == total["results"]
    assert sum(hit["copies"] for hit in hits) == total["articles"]
    walked = f"{total['articles']:,} articles in {len(hits):,} stories, each shown once"
    figure(f"a walk through all pages of {query}", walked)
    return cursors


def _greedy_on_characters(simhashes: list[str]) -> int:
    rows = np.array([list(f"{int(simhash, 16):064b}") for simhash in simhashes])
    kept, count = np.empty_like(rows), 0
    for row in rows:
        if not ((kept[:count] == row).mean(axis=1) >= 0.85).any():
            kept[count] = row
            count += 1
    return count


def _slower(work: str, ours: Timing, name: str, baseline: Timing) -> None:
    comparison(work, ours, f"{name}: {baseline}", ours.median / baseline.median)
