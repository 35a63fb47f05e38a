"""Which story each written article belongs to.

A write groups its neighbourhood afresh, so stories do not depend on the order of writes. Only
their ids do. A story's *witnesses* are read for that; its *followers* stay with its id unseen,
unless they may have to go different ways.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from corpus.decisions import layered
from corpus.errors import NotFound
from corpus.grouping import MAX_WITNESSES, Shelf, group, merge, recurring_bands
from corpus.sketch import Sketch
from engine.connection import Json
from engine.store import Store
from indexer.decision_records import Decision
from indexer.findings import Findings, Stored
from indexer.neighbourhood import Neighbourhood
from indexer.story_ids import inherited_ids, unused_ids

Story = list[Sketch]


def story_of(store: Store, article_id: str) -> int:
    found = store.engine.get(store.index("articles"), [article_id], ["story"]) if article_id else {}
    if not found:
        raise NotFound(f"There is no article with the id {article_id!r}.")
    return int(found[article_id]["story"])


def place(
    store: Store,
    index: str,
    arriving: Sequence[Sketch] = (),
    leaving: Collection[str] = (),
    named: Collection[str] = (),
    found: Findings | None = None,
    arrived: Mapping[str, int] | None = None,
) -> dict[str, Json]:
    """The story fields of each arriving article, and of each stored one that must change.

    `leaving` names stored articles whose present text is about to be deleted or replaced.
    `named` ones stay as they are, but are placed again. `arrived` gives the turn of arrival of
    those that are about to get one. What is read is added to `found`.
    """
    departures = store.engine.get(index, sorted(leaving), ["story"])
    former = {article_id: document["story"] for article_id, document in departures.items()}
    near = Neighbourhood(store, index, former, found)
    near.grow(arriving, set(former.values()), named)

    changing = {*leaving, *(sketch.id for sketch in arriving)}
    # The followers of a decision that is being carried out are left to its later steps.
    underway = None if changing else near.unfinished_decision()
    left_for_later = set(underway.unfinished.stories if underway and underway.unfinished else ())
    if not underway:
        near.add_later_copies(changing | set(named))
    while True:
        stories, witnesses = _regroup(near, arriving, arrived or {})
        story_ids = _ids_kept(stories, near, underway, left_for_later)
        intact = {id_ for at, id_ in story_ids.items() if len(stories[at]) >= MAX_WITNESSES // 2}
        if near.records or named:
            intact -= _scattered(stories, near, underway.layer.moved if underway else ())
        if not near.add_followers(near.stories - intact - left_for_later):
            break
    story_ids |= unused_ids(store, index, stories, story_ids, former)

    changed: dict[Sketch, Stored] = {}
    for at, story in enumerate(stories):
        for sketch in story:
            placed = Stored(sketch, story_ids[at], sketch.id in witnesses)
            if sketch.id in named or placed != near.members.get(sketch.id):
                changed[sketch] = placed
    staying = [s.sketch for s in near.seen.values() if s.witness and s.sketch not in changed]
    shelf = Shelf(staying, only=recurring_bands([*staying, *changed]))
    return {
        sketch.id: {
            "story": placed.story,
            "witness": placed.witness,
            "bands": shelf.add(sketch) if placed.witness else [],
        }
        for sketch, placed in changed.items()
    }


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
    return inherited_ids(stories, stored, set(underway.layer.stayed if underway else ()))


def _scattered(stories: Sequence[Story], near: Neighbourhood, moved: Collection[str]) -> set[int]:
    """The stored stories whose articles go different ways, apart from those that were `moved`."""
    stored = {id_: member.story for id_, member in near.members.items() if id_ not in moved}
    ways = Counter(
        story_id
        for story in stories
        for story_id in {stored[sketch.id] for sketch in story if sketch.id in stored}
    )
    return {story_id for story_id, count in ways.items() if count > 1}
