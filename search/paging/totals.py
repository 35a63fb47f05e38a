"""What the matches that share one value of a field add up to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from corpus.engagement import COUNTS
from engine.connection import Json

Counts = Mapping[str, int]
"""Reposts, comments, likes and views. One that no article states is left out."""


@dataclass(frozen=True, slots=True)
class Totals:
    size: int
    counts: Counts = field(default_factory=dict)


def terms_of(field: str, size: int) -> Json:
    """An aggregation of up to `size` values, exact as long as there are no more than that."""
    # The hint spares the engine from numbering every value in the index after each write.
    terms = {"field": field, "size": size, "shard_size": size, "execution_hint": "map"}
    # Thousands of buckets come back sooner in order of key than in order of count.
    return {"terms": terms | {"order": {"_key": "asc"}}}


def totalling(field: str, size: int) -> Json:
    """The aggregations that `totals_in` reads. News states no counts, and so pays for no sums."""
    sums = {count: {"stats": {"field": count}} for count in COUNTS}
    return {
        "sizes": terms_of(field, size),
        "counted": {
            "filter": {"bool": {"should": [{"exists": {"field": count}} for count in COUNTS]}},
            "aggs": {"sums": terms_of(field, size) | {"aggs": sums}},
        },
    }


def totals_in(aggregations: Json) -> dict[Any, Totals]:
    sums = {
        bucket["key"]: {name: int(bucket[name]["sum"]) for name in COUNTS if bucket[name]["count"]}
        for bucket in aggregations["counted"]["sums"]["buckets"]
    }
    return {
        bucket["key"]: Totals(bucket["doc_count"], sums.get(bucket["key"], {}))
        for bucket in aggregations["sizes"]["buckets"]
    }


def added(counts: Iterable[Counts]) -> Counts:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)  # Unlike +, this keeps a stated 0.
    return dict(total)
