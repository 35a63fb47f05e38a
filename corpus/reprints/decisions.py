"""Splits and merges, as layers over the rule's grouping.

The rule groups every article as if nobody had decided anything. The layers then apply in the order
in which they were made, so a decision moves what it names and nothing else, and taking one away
leaves the stories as they would be without it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from corpus.reprints.sketch import Sketch, overlap

Kind = Literal["split", "merge"]


@dataclass(frozen=True)
class Layer:
    """A split makes a story of `moved`, and compares later copies with them and with `stayed`.

    A merge joins the stories of the first of `moved` and the first of `stayed`. The rest stand in,
    in order, for those that have been deleted.
    """

    kind: Kind
    turn: int
    moved: tuple[str, ...]
    stayed: tuple[str, ...]


def layered(
    groups: Sequence[list[Sketch]], layers: Iterable[Layer], arrived: Mapping[str, int]
) -> list[list[Sketch]]:
    """Stories, each earliest first. `arrived` gives the turn in which each article came in."""
    sketches = {sketch.id: sketch for group in groups for sketch in group}
    group_of = {sketch: at for at, group in enumerate(groups) for sketch in group}
    story_of = dict(group_of)

    for new_story, layer in enumerate(sorted(layers, key=attrgetter("turn")), len(groups)):
        moved = [sketches[id_] for id_ in layer.moved if id_ in sketches]
        stayed = [sketches[id_] for id_ in layer.stayed if id_ in sketches]
        if layer.kind == "split":
            places = {(group_of[each], story_of[each]) for each in moved}
            later_copies = [
                sketch
                for group, story in places
                for sketch in groups[group]
                if story_of[sketch] == story and arrived[sketch.id] > layer.turn
            ]
            moved += [copy for copy in later_copies if _follows(copy, moved, stayed)]
            story_of |= dict.fromkeys(moved, new_story)
        elif moved and stayed:
            pair = story_of[moved[0]], story_of[stayed[0]]
            story_of |= {sketch: new_story for sketch, story in story_of.items() if story in pair}

    stories: dict[int, list[Sketch]] = {}
    for sketch in sorted(story_of, key=attrgetter("order")):
        stories.setdefault(story_of[sketch], []).append(sketch)
    return list(stories.values())


def closeness(one: Sketch, other: Sketch) -> tuple[float, bool]:
    """By the wording; between equals, by having the same title."""
    return overlap(one, other), one.title == other.title


def _follows(copy: Sketch, moved: Sequence[Sketch], stayed: Sequence[Sketch]) -> bool:
    best = max(closeness(copy, each) for each in moved)
    return all(closeness(copy, each) < best for each in stayed)
