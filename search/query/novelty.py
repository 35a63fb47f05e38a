"""What is new since a mark: that which first matched after it, by arrival, edit or correction.

What an article was before is in its revisions. Where those are gone it counts as it is now, so
their loss makes nothing new.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from more_itertools import chunked

from corpus.errors import InputError
from engine.clock import WriteClock
from engine.connection import Json
from engine.snapshots import Snapshot
from indexer.writing import revisions
from phrases import say
from search.query.criteria import Search

STAMPS = ("arrived", "revised")
"""The turns in which an article may have begun to match."""
IS_REVISED = {"exists": {"field": "revised"}}
_AT_ONCE = 10_000


@dataclass(frozen=True)
class Novelty:
    snapshot: Snapshot
    matches: Sequence[Json]
    matching_revisions: Callable[[], list[Json]]
    """The same search, for revisions. Most looks find none to ask."""
    mark: int
    unjudged: Sequence[Json] = ()
    """What waits for one of the search's subjects. It may have matched, so it makes nothing new."""

    def stories(self) -> Json:
        """A filter for the matches of the stories that had none up to the mark."""
        by_now = {"range": {"arrived": {"lte": self.snapshot.turn}}}
        fresh = {"bool": {"filter": [by_now, changed_after(self.mark)]}}
        old: list[Json] = []
        for touched in stories_among(self.snapshot, [*self.matches, fresh]):
            settled = settled_at(self.mark, self._failed)
            known = self._stories([self._may_match, _among("story", touched), settled])
            if others := set(touched) - known:
                revised = self._revised([_among("story", others)])
                known |= self._known_by_revisions(revised) if revised else set()
                old.append(self._too_early(revised))
            old.append(_among("story", known))
        return {"bool": {"filter": fresh, "must_not": old}}

    def articles(self) -> Json:
        """A filter for the matches that were none up to the mark, whatever their stories were."""
        revised = self._revised([*self.matches, {"range": {"revised": {"gt": self.mark}}}])
        arrived = {"range": {"arrived": {"gt": self.mark, "lte": self.snapshot.turn}}}
        _, unmatched = self._as_of(self.mark, revised)
        either = {"bool": {"should": [arrived, _among("id", unmatched)]}}
        return {"bool": {"filter": either, "must_not": self._too_early(revised)}}

    def _known_by_revisions(self, revised: Collection[str]) -> set[int]:
        matched, unmatched = self._as_of(self.mark, revised)
        untraced = _among("id", set(revised) - matched - unmatched)
        either = [_among("id", matched), {"bool": {"filter": [*self.matches, untraced]}}]
        return self._stories([{"bool": {"should": either}}, _held_at(self.mark, self._failed)])

    def _too_early(self, revised: dict[str, int]) -> Json:
        """A snapshot may hold part of a later turn, which the next look will report."""
        later = [id_ for id_, turn in revised.items() if turn > self.snapshot.turn]
        return _among("id", self._as_of(self.snapshot.turn, later)[1])

    def _as_of(self, turn: int, ids: Collection[str]) -> tuple[set[str], set[str]]:
        """The articles that had matched by then, and those that are known not to have."""
        store, matched, traced = self.snapshot.store, set[str](), set[str]()
        if ids and store.is_used(revisions.KIND):
            for some in chunked(ids, _AT_ONCE):
                theirs = [_among("article_id", some), {"range": {"since": {"lte": turn}}}]
                theirs.append({"bool": {"must_not": self.unjudged}})
                traced |= self._with_a_revision(theirs)
                matched |= self._with_a_revision([*theirs, *self.matching_revisions()])
        return matched, traced - matched

    def _with_a_revision(self, filters: list[Json]) -> set[str]:
        store, ids = self.snapshot.store, {"terms": {"field": "article_id", "size": _AT_ONCE}}
        body = {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": {"ids": ids}}
        answer = store.engine.search(store.index(revisions.KIND), body)
        return {bucket["key"] for bucket in answer["aggregations"]["ids"]["buckets"]}

    def _revised(self, filters: list[Json]) -> dict[str, int]:
        found = _distinct(self.snapshot, [*filters, IS_REVISED], "id", "revised")
        return {each["id"]: each["revised"] for each in chain.from_iterable(found)}

    def _stories(self, filters: list[Json]) -> set[int]:
        return set(chain.from_iterable(stories_among(self.snapshot, filters)))

    @property
    def _may_match(self) -> Json:
        matching = {"bool": {"filter": self.matches}}
        return {"bool": {"should": [matching, *self.unjudged]}} if self.unjudged else matching

    @cached_property
    def _failed(self) -> list[int]:
        return WriteClock(self.snapshot.store).failed_turns()


def changed_after(mark: int) -> Json:
    """The articles that may have begun to match since."""
    return {"bool": {"should": [{"range": {stamp: {"gt": mark}}} for stamp in STAMPS]}}


def _held_at(mark: int, failed: Sequence[int]) -> Json:
    """The articles that were there at the mark.

    A failed turn's bulk may have landed behind the mark, where nobody was told of it.
    """
    earlier = {"range": {"arrived": {"lte": mark}}}
    return {"bool": {"filter": earlier, "must_not": {"terms": {"arrived": failed}}}}


def settled_at(mark: int, failed: Sequence[int]) -> Json:
    """Those of them that are still as they were."""
    later = [{"range": {"revised": {"gt": mark}}}, {"terms": {"revised": failed}}]
    return {"bool": {"filter": _held_at(mark, failed), "must_not": later}}


def wider_search(search: Search) -> Search:
    """Narrowed to a day or a source, an old story has no earlier match. In this search it has."""
    try:
        wider = Search.model_validate_json(search.new_among)
    except ValueError:
        raise InputError(say("search_error.new_among")) from None
    return wider.model_copy(update={"new_after": 0, "sort": "newest"})


def stories_among(snapshot: Snapshot, filters: Sequence[Json]) -> Iterator[list[int]]:
    return ([each["story"] for each in some] for some in _distinct(snapshot, filters, "story"))


def _distinct(snapshot: Snapshot, filters: Sequence[Json], *fields: str) -> Iterator[list[Json]]:
    sources = [{field: {"terms": {"field": field}}} for field in fields]
    listing: Json = {"size": _AT_ONCE, "sources": sources}
    while True:
        body = {
            "size": 0,
            "query": {"bool": {"filter": filters}},
            "aggs": {"all": {"composite": listing}},
        }
        buckets = snapshot.search(body)["aggregations"]["all"]["buckets"]
        if buckets:
            yield [bucket["key"] for bucket in buckets]
        if len(buckets) < _AT_ONCE:
            return
        listing["after"] = buckets[-1]["key"]


def _among(field: str, values: Collection[int] | Collection[str]) -> Json:
    terms = [{"terms": {field: some}} for some in chunked(sorted(values), _AT_ONCE)]
    return {"bool": {"should": terms}} if terms else {"match_none": {}}
