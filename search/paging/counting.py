"""How many articles match, and how many results they fold into."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from corpus.reprints.fingerprints import greedy_keepers, packed
from engine.connection import Json
from engine.errors import TooManyClauses
from engine.upgrade import UpgradePending
from search.paging.coverage import Pending, Unlisted, left_out_of, pending_of
from search.paging.pager import FOLDED_FIELD
from search.paging.ranking import Ranking
from search.query.clauses import match_clause, require_fields
from search.query.doubts import QueryWarnings, warnings_about
from search.query.errors import QueryError
from search.query.synonyms.expansion import expanded
from search.query.syntax import parse

MAX_EXACT_MATCHES = 250_000
MAX_EXACT_SIMHASH_MATCHES = 60_000
_MAX_BUCKETS = 60_000


class Count(BaseModel):
    articles: int = Field(description="Matching articles. Always exact.")
    results: int = Field(description="What is left of them after folding.")
    exact: bool = Field(
        description="If false, `results` is an estimate, or with `dedup=simhash` a lower bound."
    )
    pending: Pending = None
    left_out: Unlisted = None
    warnings: QueryWarnings = []


def count_and_coverage(ranking: Ranking) -> Count:
    """With what a search by subject leaves out, which costs a request more."""
    coverage = {"pending": pending_of(ranking), "left_out": left_out_of(ranking)}
    warnings = warnings_about(ranking.search.q)
    return count(ranking).model_copy(update={**coverage, "warnings": warnings})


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


QUERIES_AT_ONCE = 100


def hits_of_each(scope: Ranking, queries: Iterable[str]) -> dict[str, int]:
    """Among the scope's matches, in the order given. A query that cannot be run is left out."""
    snapshot = scope.snapshot
    clauses: dict[str, Json] = {}
    for query in queries:
        with suppress(QueryError, UpgradePending):
            require_fields(expression := parse(query), snapshot)
            widened = expanded(expression, snapshot)[0]
            clauses[query] = match_clause(widened, snapshot.format, scope.search.subject_id)
    counts: dict[str, int] = {}
    for batch in chunked(clauses, QUERIES_AT_ONCE):
        filters = [clauses[query] for query in batch]
        with suppress(TooManyClauses):
            any_of_them = {"bool": {"should": filters}}
            answer = scope.aggregate({"each": {"filters": {"filters": filters}}}, [any_of_them])
            for query, bucket in zip(batch, answer["each"]["buckets"], strict=True):
                counts[query] = bucket["doc_count"]
    return counts
