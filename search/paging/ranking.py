"""The matches of one search on one snapshot, in rank order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from more_itertools import chunked

from corpus.errors import InputError
from corpus.words import segmenter_for
from engine.connection import Json
from engine.snapshots import Snapshot
from search.paging.highlight import Highlighter
from search.paging.totals import Counts, Totals, totalling, totals_in
from search.query.clauses import BY_ENGAGEMENT, hit_clauses, relevance_clauses, require_fields
from search.query.criteria import Search, Sort
from search.query.expressions import EVERYTHING, Expression
from search.query.flags import flags_of
from search.query.novelty import only_new_stories, wider_search
from search.query.synonyms.expansion import expanded
from search.query.syntax import parse
from search.query.topic_ids import parts_of
from search.query.topics import TopicStories, topic_holding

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


class Ranking:
    def __init__(
        self,
        snapshot: Snapshot,
        search: Search,
        now: datetime,
        expression: Expression | None = None,
    ) -> None:
        """`expression` is the search's query, where the caller has parsed it already."""
        self._stated = expression or parse(search.q)
        require_fields(self._stated, snapshot)
        self.expression, self.expansions = expanded(self._stated, snapshot)
        self.snapshot = snapshot
        self.search = search
        self.now = now
        if search.tone:
            snapshot.require_current("The tone filter")
        self._filters = hit_clauses(self.expression, search, now, snapshot.format)
        self.flags = flags_of(snapshot, search.flags_of) if search.flags_of else None
        if self.flags:
            self._filters.append(self.flags.clause(search))
        elif search.flag or search.assignee:
            raise InputError("Flags belong to a monitor. Name it in `flags_of`.")
        if search.new_after:
            self._filters.append(only_new_stories(snapshot, self._filters, search.new_after))
        if search.new_after and search.new_among:
            wider = Ranking(snapshot, wider_search(search), now).query()
            self._filters.append(only_new_stories(snapshot, [wider], search.new_after))
        self.topic = self._topic_named(search.topic) if search.topic else None
        if self.topic:
            self._filters.append({"terms": {"story": list(self.topic.copies)}})
        self._time_field = "oldest" if search.sort == "oldest" else "newest"
        self._scores = self._score_clauses()

    def _topic_named(self, topic_id: str) -> TopicStories:
        article_id, among = parts_of(topic_id)
        matches = Ranking(self.snapshot, among, self.now).query()
        return topic_holding(self.snapshot, matches, article_id)

    def _score_clauses(self) -> list[Json]:
        """Under a heat sort, these choose the copy that is shown and order what has no heat."""
        if self.search.sort in ("newest", "oldest"):
            return []
        if self.search.sort == "engagement":
            self.snapshot.require_current("Sorting by engagement")
            return [BY_ENGAGEMENT]
        segmenter = segmenter_for(self.snapshot.user_words)
        return relevance_clauses(
            self.expression, segmenter, self.snapshot.bm25_scale, self.snapshot.format
        )

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(self.expression)

    def changed(self, **criteria: object) -> "Ranking":
        """The same query on the same snapshot, in another order or with other filters."""
        search = self.search.model_copy(update=criteria)
        return Ranking(self.snapshot, search, self.now, self._stated)

    def everything(self, sort: Sort = "relevance") -> "Ranking":
        """Every article of the same snapshot."""
        return Ranking(self.snapshot, Search(sort=sort), self.now, EVERYTHING)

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
        return {"bool": {"filter": [*self._filters, *only], "should": scores}}

    def request(
        self,
        size: int,
        after: Position | None = None,
        backward: bool = False,
        only: Sequence[Json] = (),
    ) -> Json:
        """The body of a search for the next hits."""
        rising, falling = ("desc", "asc") if backward else ("asc", "desc")
        sort = [{self._time_field: rising}, {"key": rising}]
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
