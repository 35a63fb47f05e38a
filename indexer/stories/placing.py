"""Placing: which story each written article belongs to. Nothing here writes.

A write groups its neighbourhood afresh, so stories do not depend on the order of writes. Only
their ids do. A story's *witnesses* are read for that; its *followers* stay with its id unseen,
unless they may have to go different ways.

A regrouped story keeps its id if it can, so its copies need no rewriting.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from corpus.article import key_of
from corpus.reprints.decisions import layered
from corpus.reprints.grouping import MAX_WITNESSES, Shelf, group, merge, recurring_bands
from corpus.reprints.sketch import Sketch
from engine.clock import WriteClock
from engine.connection import Json
from engine.store import IndexVersion, Store
from indexer.stories.decision_records import Decision
from indexer.stories.filing import Filing
from indexer.stories.lookups import lookup
from indexer.stories.neighbourhood import ArticleCache, Neighbourhood, Stored
from indexer.writing.prepared import Prepared

Story = list[Sketch]
Placements = dict[str, Json]
"""The story fields and the arrival of each article that must be stored, by its id."""


@dataclass(frozen=True)
class Rehearsal:
    """A large write's placing, done before its turn so that the turn is short."""

    after: int
    """The last turn that had finished when it began."""
    cache: ArticleCache
    placements: Placements


@dataclass(frozen=True)
class Placer:
    store: Store
    index: IndexVersion

    def place(
        self,
        arriving: Sequence[Prepared] = (),
        leaving: Collection[str] = (),
        named: Collection[str] = (),
        arrived: Mapping[str, int] | None = None,
        cache: ArticleCache | None = None,
    ) -> Placements:
        """Of each arriving article, and of each stored one that must change.

        `leaving` names stored articles whose present text is about to be deleted or replaced.
        `named` ones stay as they are, but are placed again. `arrived` gives the turn of arrival of
        those that are about to get one. What is read is added to `cache`.
        """
        filing, arrived = Filing(self.index), arrived or {}
        sketches = filing.sketches_in(arriving)
        departures = self.store.engine.get(self.index.name, sorted(leaving), ["story"])
        former = {article_id: document["story"] for article_id, document in departures.items()}
        cache = cache or self._cache(leaving)
        for each in arriving:
            cache.verdicts |= {(earlier, each.sketch): says for earlier, says in each.verdicts}
        near = Neighbourhood(cache)
        near.grow(sketches, set(former.values()), named)

        stories, witnesses, story_ids = _settle(near, sketches, leaving, named, arrived)
        story_ids |= _unused_ids(self.store, self.index.name, stories, story_ids, former)
        placed = [
            Stored(sketch, story_ids[at], sketch.id in witnesses)
            for at, story in enumerate(stories)
            for sketch in story
        ]
        return _with_arrivals(_changed_among(placed, near, named, filing), arrived)

    def rehearse(
        self,
        after: int,
        arriving: Sequence[Prepared],
        leaving: Collection[str],
        arrived: Mapping[str, int],
        earlier: Rehearsal | None = None,
    ) -> Rehearsal:
        """What an `earlier` one has read and weighed is not done again."""
        cache = self._caught_up(earlier, leaving)
        return Rehearsal(after, cache, self.place(arriving, leaving, (), arrived, cache))

    def place_rehearsed(
        self,
        rehearsal: Rehearsal,
        arriving: Sequence[Prepared],
        leaving: Collection[str],
        arrived: Mapping[str, int],
    ) -> Placements:
        """In the turn. It gives what `place` would, and reads only what has changed."""
        if WriteClock(self.store).is_idle_since(rehearsal.after):
            return _with_arrivals(rehearsal.placements, arrived)
        return self.place(arriving, leaving, (), arrived, self._caught_up(rehearsal, leaving))

    def neighbourhood(self) -> Neighbourhood:
        """An empty one, which reads the articles as they are stored."""
        return Neighbourhood(self._cache(()))

    def _caught_up(self, rehearsal: Rehearsal | None, outdated: Collection[str]) -> ArticleCache:
        if not (rehearsal and rehearsal.cache.suits(self.index.name, outdated)):
            return self._cache(outdated)
        rehearsal.cache.catch_up(self.store, rehearsal.after, outdated)
        return rehearsal.cache

    def _cache(self, outdated: Collection[str]) -> ArticleCache:
        return ArticleCache(self.store, self.index, outdated)


def _settle(
    near: Neighbourhood,
    arriving: Sequence[Sketch],
    leaving: Collection[str],
    named: Collection[str],
    arrived: Mapping[str, int],
) -> tuple[list[Story], set[str], dict[int, int]]:
    """Group, and again with the followers of each story that comes apart, until none does.

    Returns the stories, their witnesses, and by position the ids that stories keep.
    """
    changing = {*leaving, *(sketch.id for sketch in arriving)}
    # The followers of a decision that is being carried out are left to its later steps.
    underway = None if changing else near.unfinished_decision()
    left_for_later = set(underway.unfinished.stories if underway and underway.unfinished else ())
    if not underway:
        near.add_later_copies(changing | set(named))
    while True:
        stories, witnesses = _regroup(near, arriving, arrived)
        story_ids = _ids_kept(stories, near, underway, left_for_later)
        intact = {id_ for at, id_ in story_ids.items() if len(stories[at]) >= MAX_WITNESSES // 2}
        if near.records or named:
            intact -= _scattered(stories, near, underway.layer.moved if underway else ())
        if not near.add_followers(near.stories - intact - left_for_later):
            return stories, witnesses, story_ids


def _regroup(
    near: Neighbourhood, arriving: Sequence[Sketch], arrived: Mapping[str, int]
) -> tuple[list[Story], set[str]]:
    """The stories, and the ids of their witnesses."""
    sketches = [*arriving, *(member.sketch for member in near.members.values())]
    by_rule = group(sketches, near.decisions, near.rule, near.bystanders())
    stories = merge(by_rule, near.decisions)
    if layers := [record.layer for record in near.standing() if record.turn]:
        arrivals = dict.fromkeys((each.id for each in arriving), 0) | near.arrived | dict(arrived)
        stories = layered(stories, layers, arrivals)
    witnesses = {sketch.id for story in (*by_rule, *stories) for sketch in story[:MAX_WITNESSES]}
    return stories, witnesses.union(*(record.witnesses for record in near.standing()))


def _ids_kept(
    stories: Sequence[Story], near: Neighbourhood, underway: Decision | None, unsettled: set[int]
) -> dict[int, int]:
    """What a decision leaves in place keeps its id. Followers that may move have no say."""
    stored = {
        article_id: member.story
        for article_id, member in near.members.items()
        if member.witness or member.story not in unsettled
    }
    return _inherited_ids(stories, stored, set(underway.layer.stayed if underway else ()))


def _scattered(stories: Sequence[Story], near: Neighbourhood, moved: Collection[str]) -> set[int]:
    """The stored stories whose articles go different ways, apart from those that were `moved`."""
    stored = {id_: member.story for id_, member in near.members.items() if id_ not in moved}
    ways = Counter(
        story_id
        for story in stories
        for story_id in {stored[sketch.id] for sketch in story if sketch.id in stored}
    )
    return {story_id for story_id, count in ways.items() if count > 1}


def _inherited_ids(
    stories: Sequence[Story], stored: Mapping[str, int], favoured: Collection[str]
) -> dict[int, int]:
    """Each stored id goes to the story that has most of its articles. Keyed by position.

    The `favoured` articles count before all others.
    """
    held = [
        (sketch.id, (at, stored[sketch.id]))
        for at, story in enumerate(stories)
        for sketch in story
        if sketch.id in stored
    ]
    first_claims = Counter(claim for article_id, claim in held if article_id in favoured)
    claims = Counter(claim for _, claim in held)
    heirs: dict[int, int] = {}
    for (at, story_id), _ in (*first_claims.most_common(), *claims.most_common()):
        heirs.setdefault(story_id, at)
    # A story that is heir to several ids takes the one with the strongest claim.
    return {at: story_id for story_id, at in reversed(heirs.items())}


def _unused_ids(
    store: Store,
    index: str,
    stories: Sequence[Story],
    inherited: Mapping[int, int],
    former: Mapping[str, int],
) -> dict[int, int]:
    """Ids for the other stories: the one they had before an edit, or one made from the anchor's."""
    ids: dict[int, int] = {}
    vacated = set(former.values()) - set(inherited.values())
    anchors = {at: story[0].id for at, story in enumerate(stories) if at not in inherited}
    for at, anchor in anchors.items():
        if former.get(anchor) in vacated:
            ids[at] = former[anchor]
            vacated.remove(ids[at])
    # A story outlives the article that it was named after, so a made id can be taken.
    for attempt in count():
        made = {key_of(f"{attempt} {anchors[at]}"): at for at in anchors.keys() - ids.keys()}
        if not made:
            break
        taken = {each["story"] for each in lookup(store.engine, index, "story", made, ["story"])}
        ids.update((at, story_id) for story_id, at in made.items() if story_id not in taken)
    return ids


def _changed_among(
    placed: Sequence[Stored], near: Neighbourhood, named: Collection[str], filing: Filing
) -> Placements:
    """Of those that are not stored that way, and of the `named`. Only witnesses get bands."""
    changed = {
        each.sketch: each
        for each in placed
        if each.sketch.id in named or each != near.members.get(each.sketch.id)
    }
    staying = [s.sketch for s in near.seen.values() if s.witness and s.sketch not in changed]
    shelf = Shelf(staying, only=recurring_bands([*staying, *changed]))
    return {
        sketch.id: {
            "story": each.story,
            "witness": each.witness,
            "bands": filing.terms_of(shelf.add(sketch)) if each.witness else [],
        }
        for sketch, each in changed.items()
    }


def _with_arrivals(placements: Placements, turns: Mapping[str, int]) -> Placements:
    return {
        article_id: fields | {"arrived": turns[article_id]} if article_id in turns else fields
        for article_id, fields in placements.items()
    }
