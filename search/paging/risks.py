"""How much a result may hurt its subject, for `sort=risk`.

A mention's severity is its kind of risk times the subject's role in the article. A result's risk
is that of its worst copy, times 1 + log10 of its spread: ten negative copies double it.
"""

from collections.abc import Iterator, Mapping
from math import log10
from typing import Any, NamedTuple

from corpus.mentions import Risk, Role
from engine.connection import Json
from engine.snapshots import Snapshot
from indexer.subjects.verdicts import VERDICTS, Verdict, among, toned, verdicts_by_term

# None is a mention that a person made negative without naming a risk.
KIND_WEIGHTS: dict[Risk | None, int] = {
    "safety": 10,
    "legal": 9,
    "data": 8,
    "quality": 7,
    "finance": 6,
    "people": 5,
    "reputation": 4,
    None: 4,
}
ROLE_WEIGHTS: dict[Role, int] = {"main": 10, "section": 6, "passing": 3, "other": 0}
ENGAGEMENT_OF_A_COPY = 100
_CELLS_AT_ONCE = 10_000


class Harm(NamedTuple):
    """Of a result's negative copies."""

    severity: int
    copies: int
    engagement: float
    newest: float

    def joined(self, other: "Harm | None") -> "Harm":
        if other is None:
            return self
        return Harm(
            max(self.severity, other.severity),
            self.copies + other.copies,
            self.engagement + other.engagement,
            min(self.newest, other.newest),
        )

    @property
    def risk(self) -> float:
        return self.severity * (1 + log10(self.copies + self.engagement / ENGAGEMENT_OF_A_COPY))


def severity_of(verdict: Verdict) -> int:
    is_negative = verdict.tone == "negative"
    return KIND_WEIGHTS[verdict.risk] * ROLE_WEIGHTS[verdict.role] if is_negative else 0


def by_severity(subject_id: str) -> list[Json]:
    """Clauses that score a match by its severity, so that a result shows its worst copy."""
    return [
        {"constant_score": {"filter": among(subject_id, [each]), "boost": severity_of(each)}}
        for each in sorted(filter(severity_of, VERDICTS), key=str)
    ]


def harms_by(field: str, snapshot: Snapshot, query: Json, subject_id: str) -> dict[Any, Harm]:
    """For each value of the field that has a negative match."""
    verdicts, harms = verdicts_by_term(subject_id), dict[Any, Harm]()
    negative = {"bool": {"filter": [query, toned("negative", subject_id)]}}
    for cell in _cells(snapshot, negative, field):
        if verdict := verdicts.get(cell["key"]["mention"]):  # Other subjects' are listed too.
            value, sums = cell["key"]["value"], (cell["heat"]["value"], cell["newest"]["value"])
            harm = Harm(severity_of(verdict), cell["doc_count"], *sums)
            harms[value] = harm.joined(harms.get(value))
    return harms


def worst_first(harms: Mapping[Any, Harm]) -> list[Any]:
    """Of equal risks, the newer first."""
    return sorted(harms, key=lambda value: (-harms[value].risk, harms[value].newest, value))


def _cells(snapshot: Snapshot, query: Json, field: str) -> Iterator[Json]:
    sources = [
        {"value": {"terms": {"field": field}}},
        {"mention": {"terms": {"field": "mentions"}}},
    ]
    listing: Json = {"size": _CELLS_AT_ONCE, "sources": sources}
    sums = {"heat": {"sum": {"field": "engagement"}}, "newest": {"min": {"field": "newest"}}}
    body = {"size": 0, "query": query, "aggs": {"cells": {"composite": listing, "aggs": sums}}}
    while True:
        answer = snapshot.search(body)["aggregations"]["cells"]
        yield from answer["buckets"]
        if len(answer["buckets"]) < _CELLS_AT_ONCE:
            return
        listing["after"] = answer["after_key"]
