"""The matches of one search on one snapshot, in rank order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from more_itertools import chunked

from corpus.text.words import segmenter_for
from engine.connection import Json
from engine.snapshots import Snapshot
from search.paging.highlight import Highlighter
from search.paging.risks import by_severity
from search.paging.totals import Counts, Totals, totalling, totals_in
from search.query.clauses import BY_ENGAGEMENT, relevance_clauses
from search.query.criteria import Search, Sort
from search.query.expressions import AllOf, Expression
from search.query.flags import Flags
from search.query.resolving import Resolved, Resolver
from search.query.subjects import any_name

WINDOW = 10_000
"""The most hits that an engine returns at once."""


class Position(NamedTuple):
    """A place in the ranking. Smaller is better, and no two articles share one."""

    minus_score: float
    time_order: int
    key: int


@dataclass(frozen=True, slots=True)
class Hit:
    position: Position
    document: Json


@dataclass(frozen=True, slots=True)
class Group:
    """The matches that share one value of a field."""

    best: Position
    size: int
    counts: Counts = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Ranking:
    search: Search
    resolved: Resolved
    _resolver: Resolver
    _scores: Sequence[Json]

    @staticmethod
    def of(snapshot: Snapshot, search: Search, now: datetime) -> "Ranking":
        return _ranking(Resolver(snapshot, now), search)

    @property
    def snapshot(self) -> Snapshot:
        return self._resolver.snapshot

    @property
    def now(self) -> datetime:
        return self._resolver.now

    @property
    def flags(self) -> Flags | None:
        return self.resolved.flags

    @cached_property
    def highlighter(self) -> Highlighter:
        expression, focus = self.resolved.expression, self.resolved.focus
        return Highlighter(
            AllOf((expression, any_name(focus.subject.names))) if focus else expression
        )

    def beside(self, search: Search) -> "Ranking":
        """Another search on the same snapshot. What the two share is not looked up again."""
        return _ranking(self._resolver, search)

    def expect(self, searches: Collection[Search]) -> None:
        """Many searches are about to be run `beside` it."""
        self._resolver.expect(searches)

    def changed(self, **criteria: object) -> "Ranking":
        """The same search in another order or with other filters."""
        return self.beside(self.search.model_copy(update=criteria))

    def everything(self, sort: Sort = "relevance") -> "Ranking":
        """Every article of the same snapshot."""
        return self.beside(Search(sort=sort))

    def hits(
        self, size: int, after: Position | None, backward: bool = False, only: Sequence[Json] = ()
    ) -> list[Hit]:
        """The next hits, with their documents."""
        answer = self.snapshot.search(self.request(size, after, backward, only))
        return [Hit(self._position(hit), hit["_source"]) for hit in answer["hits"]["hits"]]

    def values(self, field: str) -> Iterator[list[Any]]:
        """That field of every match in rank order, a window at a time."""
        after = None
        while True:
            body = self.request(WINDOW, after) | {
                "stored_fields": "_none_",
                "docvalue_fields": [field],
            }
            hits = self.snapshot.search(body)["hits"]["hits"]
            yield [hit["fields"][field][0] for hit in hits]
            if len(hits) < WINDOW:
                return
            after = self._position(hits[-1])

    def groups(self, field: str, values: Collection[Any]) -> dict[Any, Group]:
        """For each value, its best-ranked match and how many there are: one terms lookup."""
        groups: dict[Any, Group] = {}
        for chunk in chunked(values, WINDOW):
            answer = self.snapshot.search(
                self.request(len(chunk), only=[{"terms": {field: chunk}}])
                | {
                    "stored_fields": "_none_",
                    "collapse": {"field": field},
                    "aggs": totalling(field, len(chunk)),
                }
            )
            totals = totals_in(answer["aggregations"])
            for hit in answer["hits"]["hits"]:
                value = hit["fields"][field][0]
                groups[value] = Group(self._position(hit), totals[value].size, totals[value].counts)
        return groups

    def sizes(self, field: str, values: Collection[Any]) -> dict[Any, int]:
        """How many matches have each value."""
        return {value: totals.size for value, totals in self.totals(field, values).items()}

    def totals(self, field: str, values: Collection[Any]) -> dict[Any, Totals]:
        only = [{"terms": {field: list(values)}}]
        return totals_in(self.aggregate(totalling(field, len(values)), only))

    def best_documents(
        self, field: str, values: Collection[Any], parts: Sequence[str]
    ) -> dict[Any, Json]:
        """For each of up to a window of values, some parts of its best-ranked match."""
        body = self.request(len(values), only=[{"terms": {field: list(values)}}])
        answer = self.snapshot.search(body | {"collapse": {"field": field}, "_source": parts})
        return {hit["fields"][field][0]: hit["_source"] for hit in answer["hits"]["hits"]}

    def best_hits(self, field: str, values: Collection[Any]) -> dict[Any, Hit]:
        """For each of up to a window of values, its best-ranked match."""
        body = self.request(len(values), only=[{"terms": {field: list(values)}}])
        hits = self.snapshot.search(body | {"collapse": {"field": field}})["hits"]["hits"]
        return {hit["_source"][field]: Hit(self._position(hit), hit["_source"]) for hit in hits}

    def total(self, only: Sequence[Json] = ()) -> int:
        body = {"size": 0, "track_total_hits": True, "query": self.query(only)}
        return int(self.snapshot.search(body)["hits"]["total"]["value"])

    def aggregate(self, aggregations: Json, only: Sequence[Json] = ()) -> Json:
        body = {"size": 0, "track_total_hits": False, "query": self.query(only)}
        answer: Json = self.snapshot.search(body | {"aggs": aggregations})["aggregations"]
        return answer

    def query(self, only: Sequence[Json] = (), scores: Sequence[Json] = ()) -> Json:
        return {"bool": {"filter": [*self.resolved.clauses, *only], "should": scores}}

    def request(
        self,
        size: int,
        after: Position | None = None,
        backward: bool = False,
        only: Sequence[Json] = (),
    ) -> Json:
        """The body of a search for the next hits."""
        rising, falling = ("desc", "asc") if backward else ("asc", "desc")
        time_field = "oldest" if self.search.sort == "oldest" else "newest"
        sort = [{time_field: rising}, {"key": rising}]
        body = {
            "size": size,
            "track_total_hits": False,
            "query": self.query(only, self._scores),
            "sort": [{"_score": falling}, *sort] if self._scores else sort,
        }
        if after:
            place = [after.time_order, after.key]
            body["search_after"] = [-after.minus_score, *place] if self._scores else place
        return body

    def _position(self, hit: Json) -> Position:
        # Elasticsearch appends a tie-breaker of its own to the sort values.
        if self._scores:
            score, time_order, key = hit["sort"][:3]
            return Position(-score, time_order, key)
        return Position(0.0, *hit["sort"][:2])


def _ranking(resolver: Resolver, search: Search) -> Ranking:
    resolved = resolver.resolve(search)
    scores = _score_clauses(resolver.snapshot, resolved.expression, search)
    return Ranking(search, resolved, resolver, scores)


def _score_clauses(snapshot: Snapshot, expression: Expression, search: Search) -> list[Json]:
    """Under a heat sort, these choose the copy that is shown and order what has no heat."""
    if search.sort in ("newest", "oldest"):
        return []
    if search.sort == "risk":
        return by_severity(search.subject_id)
    if search.sort == "engagement":
        snapshot.require("engagement", "Sorting by engagement")
        return [BY_ENGAGEMENT]
    segmenter = segmenter_for(snapshot.user_words)
    return relevance_clauses(expression, segmenter, snapshot.bm25_scale, snapshot.format)
