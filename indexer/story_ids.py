"""The ids of regrouped stories. A story keeps its id if it can, so its copies need no rewriting."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from corpus.article import key_of
from corpus.sketch import Sketch
from engine.store import Store
from indexer.lookups import lookup


def inherited_ids(
    stories: Sequence[list[Sketch]], stored: Mapping[str, int], favoured: Collection[str]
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


def unused_ids(
    store: Store,
    index: str,
    stories: Sequence[list[Sketch]],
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
