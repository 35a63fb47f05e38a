"""Which story each written article belongs to.

A write groups its neighbourhood afresh, so stories do not depend on the order of writes. Only
their ids do: a story keeps its id while it grows, so that its copies need no rewriting.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from corpus.article import key_of
from corpus.errors import NotFound
from corpus.grouping import MAX_WITNESSES, Shelf, group, merge
from corpus.sketch import Sketch, sketch_of
from engine.connection import Json
from engine.store import Store
from indexer.neighbourhood import Neighbourhood, Sketcher, Stored, lookup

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
    sketcher: Sketcher = sketch_of,
) -> dict[str, Json]:
    """The story fields of each arriving article, and of each stored one that must change.

    `leaving` names stored articles whose present text is about to be deleted or replaced.
    `named` ones stay as they are, but are placed again.
    """
    departures = store.engine.get(index, sorted(leaving), ["story"])
    former = {article_id: document["story"] for article_id, document in departures.items()}
    near = Neighbourhood(store, index, former, sketcher)
    near.grow(arriving, set(former.values()), named)

    while True:
        stories, witnesses = _regroup(near, arriving)
        story_ids = _inherited_ids(stories, near.members)
        # Followers stay with their story's id unseen, unless too little is left of the story.
        intact = {id_ for at, id_ in story_ids.items() if len(stories[at]) >= MAX_WITNESSES // 2}
        if not near.add_followers(near.stories - intact):
            break
    story_ids |= _unused_ids(store, index, stories, story_ids, former)

    changed: dict[Sketch, Stored] = {}
    for at, story in enumerate(stories):
        for sketch in story:
            placed = Stored(sketch, story_ids[at], sketch in witnesses)
            if sketch.id in named or placed != near.members.get(sketch.id):
                changed[sketch] = placed
    shelf = Shelf(s.sketch for s in near.seen.values() if s.witness and s.sketch not in changed)
    return {
        sketch.id: {
            "story": placed.story,
            "witness": placed.witness,
            "bands": shelf.add(sketch) if placed.witness else [],
        }
        for sketch, placed in changed.items()
    }


def _regroup(near: Neighbourhood, arriving: Sequence[Sketch]) -> tuple[list[Story], set[Sketch]]:
    sketches = [*arriving, *(member.sketch for member in near.members.values())]
    by_rule = group(sketches, near.decisions, near.rule)
    witnesses = {sketch for story in by_rule for sketch in story[:MAX_WITNESSES]}
    return merge(by_rule, near.decisions), witnesses


def _inherited_ids(stories: Sequence[Story], members: Mapping[str, Stored]) -> dict[int, int]:
    """Each stored id goes to the story that has most of its articles. Keyed by position."""
    claims = Counter(
        (at, members[sketch.id].story)
        for at, story in enumerate(stories)
        for sketch in story
        if sketch.id in members
    )
    heirs: dict[int, int] = {}
    for (at, story_id), _ in claims.most_common():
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
