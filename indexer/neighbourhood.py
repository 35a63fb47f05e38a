"""The stored articles whose stories a write can change."""

from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from corpus.grouping import MAX_CANDIDATES, Decisions
from corpus.sketch import Sketch, sketches_of
from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.decision_records import Decision
from indexer.findings import Findings, Stored

MAX_HOPS = 6


class Neighbourhood:
    """Grows from some articles to their reprints, to those reprints' stories, and so on."""

    def __init__(
        self, store: Store, index: str, outdated: Collection[str], found: Findings | None = None
    ) -> None:
        """The stored versions of the `outdated` articles are passed over."""
        self._store = store
        self._index = index
        self._outdated = outdated
        self._found = found or Findings(store, index, outdated, sketches_of)
        self.rule = self._found.rule
        self.seen = self._found.seen
        self.arrived = self._found.arrived
        self.members: dict[str, Stored] = {}
        self.stories: set[int] = set()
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
        followers = self._add(self._found.followers_of(stories, *filters))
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
            if record.unfinished and record.unfinished.index == self._index:
                return record
        return None

    def _reprinted_stories(self, sketches: Sequence[Sketch]) -> set[int]:
        self._found.shelve_holders({band for sketch in sketches for band in sketch.bands})
        stories = set()
        for sketch in sketches:
            for twin in self._found.shelf.nearest(sketch, 2 * MAX_CANDIDATES):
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
        added = self._add(self._found.by_id(ids))
        return added + self._add_witnesses({self.members[each.id].story for each in added})

    def _add_witnesses(self, stories: set[int]) -> list[Sketch]:
        stories = stories - self.stories
        self.stories |= stories
        return self._add(self._found.witnesses_of(stories))

    def _add(self, found: Iterable[Stored]) -> list[Sketch]:
        added = [each for each in found if each.sketch.id not in self.members]
        self.members.update((each.sketch.id, each) for each in added)
        return [each.sketch for each in added]
