"""Counting the hits of many queries in a few requests."""

from collections.abc import Iterable
from contextlib import suppress

from more_itertools import chunked

from engine.connection import Json
from engine.errors import TooManyClauses
from engine.upgrade import UpgradePending
from search.paging.ranking import Ranking
from search.query.clauses import match_clause, require_fields
from search.query.errors import QueryError
from search.query.synonyms.expansion import expanded
from search.query.syntax import parse

QUERIES_AT_ONCE = 100


def hits_of_each(scope: Ranking, queries: Iterable[str]) -> dict[str, int]:
    """Among the scope's matches, in the order given. A query that cannot be run is left out."""
    snapshot = scope.snapshot
    clauses: dict[str, Json] = {}
    for query in queries:
        with suppress(QueryError, UpgradePending):
            require_fields(expression := parse(query), snapshot)
            clauses[query] = match_clause(expanded(expression, snapshot)[0], snapshot.format)
    counts: dict[str, int] = {}
    for batch in chunked(clauses, QUERIES_AT_ONCE):
        filters = [clauses[query] for query in batch]
        with suppress(TooManyClauses):
            any_of_them = {"bool": {"should": filters}}
            answer = scope.aggregate({"each": {"filters": {"filters": filters}}}, [any_of_them])
            for query, bucket in zip(batch, answer["each"]["buckets"], strict=True):
                counts[query] = bucket["doc_count"]
    return counts
