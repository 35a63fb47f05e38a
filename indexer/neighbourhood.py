"""The stored articles whose stories a write can change, found by batched term lookups."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import attrgetter

from corpus.article import Article
from corpus.document import article_in
from corpus.grouping import MAX_CANDIDATES, Decisions, Shelf
from corpus.reprints import is_reprint
from corpus.sketch import Sketch, sketch_of
from engine.connection import Json
from engine.gateway import Engine
from engine.store import Store

MAX_HOPS = 6
_TERMS_PER_LOOKUP = 36_000
_LOOKUP_STREAMS = 2
_SKETCHED = ("id", "title", "content", "source", "author", "published_at", "date_only")
_FIELDS = (*_SKETCHED, "story", "witness")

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
        self.decisions = Decisions()

    def grow(self, arriving: Sequence[Sketch], stories: set[int], named: Collection[str]) -> None:
        frontier = [*arriving, *self._add_articles(named), *self._add_witnesses(stories)]
        hops = 0
        while frontier:
            hops += 1
            merged_with = self._read_decisions(frontier)
            reprinted = self._reprinted_stories(frontier) if hops <= MAX_HOPS else set()
            frontier = [*self._add_articles(merged_with), *self._add_witnesses(reprinted)]

    def add_followers(self, stories: Collection[int]) -> bool:
        """Add the copies beyond these stories' witnesses. Returns whether any were new."""
        followers = self._add(self._find("story", stories, {"term": {"witness": False}}))
        self._read_decisions(followers)
        return bool(followers)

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

    def _read_decisions(self, sketches: Sequence[Sketch]) -> set[str]:
        """Returns the articles that these were merged with."""
        index, ids = self._store.index("decisions"), [sketch.id for sketch in sketches]
        merged_with: set[str] = set()
        for decision in lookup(self._store.engine, index, "articles", ids, ("kind", "articles")):
            if decision["kind"] == "split":
                self.decisions.split.update(decision["articles"])
            else:
                self.decisions.merged.add(frozenset(decision["articles"]))
                merged_with.update(decision["articles"])
        return merged_with - self.members.keys()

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

    def holders(start: int) -> list[Json]:
        holds_a_term = {"terms": {field: listed[start : start + _TERMS_PER_LOOKUP]}}
        body = {"query": {"bool": {"filter": [holds_a_term, *filters]}}, "_source": wanted}
        return [hit["_source"] for hit in engine.scan(index, body, batch=5000)]

    with ThreadPoolExecutor(_LOOKUP_STREAMS) as streams:
        return list(chain(*streams.map(holders, range(0, len(listed), _TERMS_PER_LOOKUP))))
