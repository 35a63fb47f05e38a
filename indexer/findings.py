"""What a write has read of an index, and what the reprint rule has said of it.

That is the slow part of placing articles. A large write does it before it takes the lease, and
then reads only what others have written since.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter

from more_itertools import chunked, unique_everseen

from corpus.article import Article
from corpus.document import article_in
from corpus.grouping import Shelf
from corpus.reprints import is_reprint
from corpus.sketch import Sketch
from engine.connection import Json
from engine.store import Store
from indexer.lookups import ids_among, lookup

SKETCHED_FIELDS = ("id", "title", "content", "source", "author", "published_at", "date_only")
_FIELDS = (*SKETCHED_FIELDS, "story", "witness", "arrived")
_IS_WITNESS = {"term": {"witness": True}}
_SKETCHED_AT_ONCE = 128

Sketcher = Callable[[Sequence[Article]], list[Sketch]]
"""Gives articles the bands that they are filed under in one index."""


@dataclass(frozen=True, slots=True)
class Stored:
    sketch: Sketch
    story: int
    witness: bool


class Findings:
    def __init__(
        self, store: Store, index: str, outdated: Collection[str], sketcher: Sketcher
    ) -> None:
        """The stored versions of the `outdated` articles are passed over."""
        self._store = store
        self._index = index
        self._outdated = set(outdated)
        self._sketcher = sketcher
        self._asked_bands: set[int] = set()
        self._asked_stories: set[int] = set()
        self.rule = cache(is_reprint)
        self.seen: dict[str, Stored] = {}
        self.arrived: dict[str, int] = {}
        self.shelf = Shelf()

    def by_id(self, ids: Collection[str]) -> list[Stored]:
        return self._remember(self._store.engine.get(self._index, sorted(ids), _FIELDS).values())

    def witnesses_of(self, stories: set[int]) -> list[Stored]:
        self._find("story", stories - self._asked_stories, _IS_WITNESS)
        self._asked_stories |= stories
        return [each for each in self.seen.values() if each.witness and each.story in stories]

    def followers_of(self, stories: Collection[int], *filters: Json) -> list[Stored]:
        return self._find("story", stories, {"term": {"witness": False}}, *filters)

    def shelve_holders(self, bands: set[int]) -> None:
        """Bring in every witness that is filed under one of these bands."""
        self._find("bands", bands - self._asked_bands)
        self._asked_bands |= bands

    def suits(self, index: str, outdated: Collection[str]) -> bool:
        """Whether `catch_up` can make them stand for a reading of that index, without those."""
        return index == self._index and self._outdated.issubset(outdated)

    def catch_up(self, after: int, outdated: Collection[str]) -> None:
        """Take in the turns after that one, which had finished before anything here was read."""
        engine, later = self._store.engine, {"range": {"turn": {"gt": after}}}
        self._outdated = set(outdated)
        wanted = self.seen.keys() - self._outdated
        unchanged = ids_among(engine, self._index, wanted, {"bool": {"must_not": later}})
        if len(unchanged) < len(self.seen):
            self.seen = {id_: each for id_, each in self.seen.items() if id_ in unchanged}
            self.shelf = Shelf(each.sketch for each in self.seen.values() if each.witness)
        if engine.count(self._index, later):
            self._find("bands", self._asked_bands, later)
            self._find("story", self._asked_stories, later, _IS_WITNESS)

    def _find(self, field: str, terms: Collection[int], *filters: Json) -> list[Stored]:
        engine = self._store.engine
        return self._remember(lookup(engine, self._index, field, terms, _FIELDS, *filters))

    def _remember(self, documents: Iterable[Json]) -> list[Stored]:
        current = (document for document in documents if document["id"] not in self._outdated)
        found: list[Stored] = []
        for some in chunked(unique_everseen(current, itemgetter("id")), _SKETCHED_AT_ONCE):
            self._sketch([each for each in some if each["id"] not in self.seen])
            found += (self.seen[each["id"]] for each in some)
        return found

    def _sketch(self, documents: Sequence[Json]) -> None:
        sketches = self._sketcher([article_in(each, self._store.zone) for each in documents])
        for document, sketch in zip(documents, sketches, strict=True):
            self.seen[sketch.id] = Stored(sketch, document["story"], document["witness"])
            self.arrived[sketch.id] = document["arrived"]
            if document["witness"]:
                self.shelf.add(sketch)
