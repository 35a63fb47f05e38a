"""The stored articles whose stories a write can change, found by batched term lookups."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import attrgetter

from more_itertools import sliced

from corpus.article import Article
from corpus.document import article_in
from corpus.grouping import MAX_CANDIDATES, Decisions, Shelf
from corpus.reprints import is_reprint
from corpus.sketch import Sketch, sketch_of
from engine.connection import Json
from engine.gateway import Engine
from engine.records import Records
from engine.store import Store
from indexer.decision_records import Decision

MAX_HOPS = 6
_TERMS_PER_LOOKUP = 36_000
_LOOKUP_STREAMS = 2
SKETCHED_FIELDS = ("id", "title", "content", "source", "author", "published_at", "date_only")
_FIELDS = (*SKETCHED_FIELDS, "story", "witness", "arrived")

Sketcher = Callable[[Article], Sketch]
"""Gives an article the bands that it is filed under in one index."""


@dataclass(frozen=True, slots=True)
class Stored:
    sketch: Sketch
    story: int
    witness: bool


class Neighbourhood:
    """Grows from some articles to their reprints, to those reprints' stories, and so on."""

    def __init__(
        self, store: Store, index: str, outdated: Collection[str], sketcher: Sketcher = sketch_of
    ) -> None:
        """The stored versions of the `outdated` articles are passed over."""
        self._store = store
        self._index = index
        self._outdated = outdated
        self._sketcher = sketcher
        self._shelf = Shelf()
        self._asked_bands: set[int] = set()
        self.rule = cache(is_reprint)
        self.seen: dict[str, Stored] = {}
        self.members: dict[str, Stored] = {}
        self.stories: set[int] = set()
        self.arrived: dict[str, int] = {}
        self.records: dict[str, Decision] = {}
        self.decisions = Decisions()

    def grow(self, arriving: Sequence[Sketch], stories: set[int], named: Collection[str]) -> None:
        named = {*named, *self._read_decisions(self._outdated)}
        frontier = [*arriving, *self._add_articles(named), *self._add_witnesses(stories)]
        hops = 0
        while frontier:
            hops += 1
            decided_with = self._read_decisions([sketch.id for sketch in frontier])
            reprinted = self._reprinted_stories(frontier) if hops <= MAX_HOPS else set()
            frontier = [*self._add_articles(decided_with), *self._add_witnesses(reprinted)]

    def add_followers(self, stories: Collection[int], *filters: Json) -> bool:
        """Add the copies beyond these stories' witnesses. Returns whether any were new."""
        followers = self._add(self._find("story", stories, {"term": {"witness": False}}, *filters))
        self._read_decisions([sketch.id for sketch in followers])
        return bool(followers)

    def add_later_copies(self, changing: set[str]) -> None:
        """Add the followers that a split compares with any of these articles."""
        splits = (each for each in self.standing() if each.kind == "split")
        if turns := [each.turn for each in splits if each.turn and changing & set(each.articles)]:
            self.add_followers(self.stories, {"range": {"arrived": {"gt": min(turns)}}})

    def bystanders(self) -> list[Sketch]:
        """The witnesses that share a band with a member, and are no reprint of any."""
        return [each.sketch for id_, each in self.seen.items() if id_ not in self.members]

    def standing(self) -> list[Decision]:
        return [record for record in self.records.values() if not record.undone]

    def unfinished_decision(self) -> Decision | None:
        for record in self.records.values():
            if record.unfinished and record.unfinished.index == self._index:
                return record
        return None

    def _reprinted_stories(self, sketches: Sequence[Sketch]) -> set[int]:
        bands = {band for sketch in sketches for band in sketch.bands} - self._asked_bands
        self._asked_bands |= bands
        self._remember(self._find("bands", bands))
        stories = set()
        for sketch in sketches:
            for twin in self._shelf.nearest(sketch, 2 * MAX_CANDIDATES):
                story = self.seen[twin.id].story
                if story in stories or story in self.stories:
                    continue
                if self.rule(*sorted((twin, sketch), key=attrgetter("order"))):
                    stories.add(story)
        return stories

    def _read_decisions(self, ids: Collection[str]) -> set[str]:
        """Returns the articles that share a decision with these."""
        named: set[str] = set()
        for record in Records(self._store, Decision).holding("articles", ids):
            if record.undone and not record.unfinished:
                continue
            self.records[record.id] = record
            named.update(record.articles)
            if record.turn or record.undone:
                continue
            if record.kind == "split":
                self.decisions.split.update(record.articles)
            else:
                self.decisions.merged.add(frozenset(record.articles))
        return named - self.members.keys()

    def _add_articles(self, ids: Collection[str]) -> list[Sketch]:
        documents = self._store.engine.get(self._index, sorted(ids), _FIELDS).values()
        added = self._add(documents)
        return added + self._add_witnesses({self.members[each.id].story for each in added})

    def _add_witnesses(self, stories: set[int]) -> list[Sketch]:
        stories = stories - self.stories
        self.stories |= stories
        return self._add(self._find("story", stories, {"term": {"witness": True}}))

    def _add(self, documents: Iterable[Json]) -> list[Sketch]:
        added = [each for each in self._remember(documents) if each.sketch.id not in self.members]
        self.members.update((each.sketch.id, each) for each in added)
        return [each.sketch for each in added]

    def _remember(self, documents: Iterable[Json]) -> list[Stored]:
        current = [document for document in documents if document["id"] not in self._outdated]
        for document in current:
            if document["id"] not in self.seen:
                sketch = self._sketcher(article_in(document, self._store.zone))
                self.seen[sketch.id] = Stored(sketch, document["story"], document["witness"])
                self.arrived[sketch.id] = document["arrived"]
                if document["witness"]:
                    self._shelf.add(sketch)
        return [self.seen[document["id"]] for document in current]

    def _find(self, field: str, terms: Collection[int], *filters: Json) -> list[Json]:
        return lookup(self._store.engine, self._index, field, terms, _FIELDS, *filters)


def lookup(
    engine: Engine,
    index: str,
    field: str,
    terms: Collection[int] | Collection[str],
    wanted: Sequence[str],
    *filters: Json,
) -> list[Json]:
    """The documents that hold any of the terms. One that holds several may come more than once."""
    # In order, so that each request reads a stretch of the field's index rather than all of it.
    listed = sorted(terms)

    def holders(some: Sequence[object]) -> list[Json]:
        holds_a_term = {"terms": {field: some}}
        body = {"query": {"bool": {"filter": [holds_a_term, *filters]}}, "_source": wanted}
        return [hit["_source"] for hit in engine.scan(index, body, batch=5000)]

    with ThreadPoolExecutor(_LOOKUP_STREAMS) as streams:
        return list(chain(*streams.map(holders, sliced(listed, _TERMS_PER_LOOKUP))))
