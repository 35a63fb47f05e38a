"""How many articles match, and how many results they fold into."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from corpus.hamming import greedy_keepers, packed
from search.paging.pager import FOLDED_FIELD
from search.paging.ranking import Ranking

MAX_EXACT_MATCHES = 250_000
MAX_EXACT_SIMHASH_MATCHES = 60_000
_MAX_BUCKETS = 60_000


class Count(BaseModel):
    articles: int = Field(description="Matching articles. Always exact.")
    results: int = Field(description="What is left of them after folding.")
    exact: bool = Field(
        description="If false, `results` is an estimate, or with `dedup=simhash` a lower bound."
    )


def count(ranking: Ranking) -> Count:
    articles = ranking.total()
    if ranking.search.dedup == "off":
        return Count(articles=articles, results=articles, exact=True)
    if ranking.search.dedup == "simhash":
        return _count_by_simhash(ranking, articles)

    field = FOLDED_FIELD[ranking.search.dedup]
    if articles <= MAX_EXACT_MATCHES:
        # Most groups have one member, so listing the others is far cheaper than listing all.
        # A group may span shards: each shard has to report every value to the coordinator.
        repeated = {"field": field, "min_doc_count": 2, "size": _MAX_BUCKETS}
        repeated |= {"shard_size": MAX_EXACT_MATCHES}
        if ranking.snapshot.shards == 1:
            repeated["shard_min_doc_count"] = 2
        buckets = ranking.aggregate({"repeated": {"terms": repeated}})["repeated"]["buckets"]
        if len(buckets) < _MAX_BUCKETS:
            folded = sum(bucket["doc_count"] - 1 for bucket in buckets)
            return Count(articles=articles, results=articles - folded, exact=True)

    distinct = {"cardinality": {"field": field, "precision_threshold": 40_000}}
    estimate = ranking.aggregate({"distinct": distinct})["distinct"]["value"]
    return Count(articles=articles, results=min(estimate, articles), exact=False)


def _count_by_simhash(ranking: Ranking, articles: int) -> Count:
    ranked, keepers = greedy_pass(ranking)
    return Count(articles=articles, results=len(np.unique(keepers)), exact=len(ranked) == articles)


def greedy_pass(ranking: Ranking) -> tuple[list[str], NDArray[np.intp]]:
    """The best matches' simhashes in rank order, and for each the place of the one kept for it."""
    ranked = leading_values(ranking, "simhash")
    return ranked, greedy_keepers(packed(ranked), ranking.search.max_distance)


def leading_values(ranking: Ranking, field: str) -> list[Any]:
    """That field of as many of the best matches as a pass over simhashes takes."""
    ranked: list[Any] = []
    for window in ranking.values(field):
        ranked += window
        if len(ranked) >= MAX_EXACT_SIMHASH_MATCHES:
            break
    return ranked
