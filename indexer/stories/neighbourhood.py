"""Reading the stored articles whose stories a write can change."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter, itemgetter

from more_itertools import chunked, unique_everseen

from corpus.document import article_in
from corpus.reprints import is_reprint
from corpus.reprints.grouping import MAX_CANDIDATES, Decisions, Shelf
from corpus.reprints.sketch import Sketch
from engine.connection import Json
from engine.records import Records
from engine.store import IndexVersion, Store
from indexer.stories.decision_records import Decision
from indexer.stories.filing import Filing
from indexer.stories.lookups import Terms, ids_among, lookup

SKETCHED_FIELDS = ("id", "title", "content", "source", "author", "published_at", "date_only")
_FIELDS = (*SKETCHED_FIELDS, "story", "witness", "arrived")
_IS_WITNESS = {"term": {"witness": True}}
_SKETCHED_AT_ONCE = 128
MAX_HOPS = 6


@dataclass(frozen=True, slots=True)
class Stored:
    sketch: Sketch
    story: int
    witness: bool


class ArticleCache:
    """What a write has read of an index, and what the reprint rule has said of it.

    That is the slow part of placing. A large write fills one before it takes the lease, an import
    even in a worker process, and then reads only what has been written since.
    """

    def __init__(self, store: Store, index: IndexVersion, outdated: Collection[str]) -> None:
        """The stored versions of the `outdated` articles are passed over."""
        self.store = store
        self.index = index.name
        self.outdated = set(outdated)
        self._filing = Filing(index)
        self._asked_bands: set[int] = set()
        self._asked_stories: set[int] = set()
        self.verdicts: dict[tuple[Sketch, Sketch], bool] = {}
        self.seen: dict[str, Stored] = {}
        self.arrived: dict[str, int] = {}

    def __getstate__(self) -> dict[str, object]:
        """`catch_up` brings the other process's store, and the shelf is quicker made anew."""
        return {name: each for name, each in vars(self).items() if name not in ("store", "shelf")}

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf(each.sketch for each in self.seen.values() if each.witness)

    def rule(self, earlier: Sketch, later: Sketch) -> bool:
        if (verdict := self.verdicts.get((earlier, later))) is None:
            verdict = self.verdicts[earlier, later] = is_reprint(earlier, later)
        return verdict

    def by_id(self, ids: Collection[str]) -> list[Stored]:
        return self._remember(self.store.engine.get(self.index, sorted(ids), _FIELDS).values())

    def witnesses_of(self, stories: set[int]) -> list[Stored]:
        self._find("story", stories - self._asked_stories, _IS_WITNESS)
        self._asked_stories |= stories
        return [each for each in self.seen.values() if each.witness and each.story in stories]

    def followers_of(self, stories: Collection[int], *filters: Json) -> list[Stored]:
        return self._find("story", stories, {"term": {"witness": False}}, *filters)

    def shelve_holders(self, bands: set[int]) -> None:
        """Bring in every witness that is filed under one of these bands."""
        self._find("bands", self._filing.terms_of(bands - self._asked_bands))
        self._asked_bands |= bands

    def suits(self, index: str, outdated: Collection[str]) -> bool:
        """Whether `catch_up` can make them stand for a reading of that index, without those."""
        return index == self.index and self.outdated.issubset(outdated)

    def catch_up(self, store: Store, after: int, outdated: Collection[str]) -> None:
        """Take in the turns after that one, which had finished before anything here was read."""
        engine, later = store.engine, {"range": {"turn": {"gt": after}}}
        self.store, self.outdated = store, set(outdated)
        wanted = self.seen.keys() - self.outdated
        unchanged = ids_among(engine, self.index, wanted, {"bool": {"must_not": later}})
        if len(unchanged) < len(self.seen):
            self.seen = {id_: each for id_, each in self.seen.items() if id_ in unchanged}
            vars(self).pop("shelf", None)
        if engine.count(self.index, later):
            self._find("bands", self._filing.terms_of(self._asked_bands), later)
            self._find("story", self._asked_stories, later, _IS_WITNESS)

    def _find(self, field: str, terms: Terms, *filters: Json) -> list[Stored]:
        engine = self.store.engine
        return self._remember(lookup(engine, self.index, field, terms, _FIELDS, *filters))

    def _remember(self, documents: Iterable[Json]) -> list[Stored]:
        current = (document for document in documents if document["id"] not in self.outdated)
        found: list[Stored] = []
        for some in chunked(unique_everseen(current, itemgetter("id")), _SKETCHED_AT_ONCE):
            self._sketch([each for each in some if each["id"] not in self.seen])
            found += (self.seen[each["id"]] for each in some)
        return found

    def _sketch(self, documents: Sequence[Json]) -> None:
        articles = [article_in(each, self.store.zone) for each in documents]
        sketches = self._filing.sketches_of(articles)
        for document, sketch in zip(documents, sketches, strict=True):
            if document["witness"]:
                self.shelf.add(sketch)
            self.seen[sketch.id] = Stored(sketch, document["story"], document["witness"])
            self.arrived[sketch.id] = document["arrived"]


class Neighbourhood:
    """Grows from some articles to their reprints, to those reprints' stories, and so on."""

    def __init__(self, cache: ArticleCache) -> None:
        self._cache = cache
        self.rule, self.seen, self.arrived = cache.rule, cache.seen, cache.arrived
        self.members: dict[str, Stored] = {}
        self.stories: set[int] = set()
        self.records: dict[str, Decision] = {}
        self.decisions = Decisions()

    def grow(self, arriving: Sequence[Sketch], stories: set[int], named: Collection[str]) -> None:
        named = {*named, *self._read_decisions(self._cache.outdated)}
        frontier = [*arriving, *self._add_articles(named), *self._add_witnesses(stories)]
        hops = 0
        while frontier:
            hops += 1
            decided_with = self._read_decisions([sketch.id for sketch in frontier])
            reprinted = self._reprinted_stories(frontier) if hops <= MAX_HOPS else set()
            frontier = [*self._add_articles(decided_with), *self._add_witnesses(reprinted)]

    def add_followers(self, stories: Collection[int], *filters: Json) -> bool:
        """Add the copies beyond these stories' witnesses. Returns whether any were new."""
        followers = self._add(self._cache.followers_of(stories, *filters))
        self._read_decisions([sketch.id for sketch in followers])
        return bool(followers)

    def add_later_copies(self, changing: set[str]) -> None:
        """Add the followers that a split compares with any of these articles."""
        splits = (each for each in self.standing() if each.kind == "split")
        if turns := [each.turn for each in splits if each.turn and changing & set(each.articles)]:
            self.add_followers(self.stories, {"range": {"arrived": {"gt": min(turns)}}})

    def bystanders(self) -> list[Sketch]:
        """The witnesses that share a band with a member, and are no reprint of any."""
        others = (each for id_, each in self.seen.items() if id_ not in self.members)
        return [each.sketch for each in others if each.witness]

    def standing(self) -> list[Decision]:
        return [record for record in self.records.values() if not record.undone]

    def unfinished_decision(self) -> Decision | None:
        for record in self.records.values():
            if record.unfinished and record.unfinished.index == self._cache.index:
                return record
        return None

    def _reprinted_stories(self, sketches: Sequence[Sketch]) -> set[int]:
        self._cache.shelve_holders({band for sketch in sketches for band in sketch.bands})
        stories = set()
        for sketch in sketches:
            for twin in self._cache.shelf.nearest(sketch, 2 * MAX_CANDIDATES):
                story = self.seen[twin.id].story
                if story in stories or story in self.stories:
                    continue
                if self.rule(*sorted((twin, sketch), key=attrgetter("order"))):
                    stories.add(story)
        return stories

    def _read_decisions(self, ids: Collection[str]) -> set[str]:
        """Returns the articles that share a decision with these."""
        named: set[str] = set()
        for record in Records(self._cache.store, Decision).holding("articles", ids):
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
        added = self._add(self._cache.by_id(ids))
        return added + self._add_witnesses({self.members[each.id].story for each in added})

    def _add_witnesses(self, stories: set[int]) -> list[Sketch]:
        stories = stories - self.stories
        self.stories |= stories
        return self._add(self._cache.witnesses_of(stories))

    def _add(self, found: Iterable[Stored]) -> list[Sketch]:
        added = [each for each in found if each.sketch.id not in self.members]
        self.members.update((each.sketch.id, each) for each in added)
        return [each.sketch for each in added]
