"""A copy's differences laid out for reading: each change in one piece, and the rest cut short."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from search.stories.differences import Passage

_CONTEXT_CHARS = 30
_LEAST_COLLAPSED_CHARS = 40


@dataclass(frozen=True)
class Stretch:
    """Unchanged text, whose middle is collapsed, and the change that follows it, if any."""

    opening: str
    collapsed: str
    closing: str
    change: Sequence[Passage]


def stretches(passages: Sequence[Passage]) -> list[Stretch]:
    found: list[Stretch] = []
    same = ""
    for is_same, run in groupby(passages, lambda each: each.change == "same"):
        if is_same:
            same = "".join(each.text for each in run)
        else:
            found.append(_stretch(same, bool(found), list(run)))
            same = ""
    return [*found, _stretch(same, bool(found), [])] if same else found


def _stretch(same: str, follows_change: bool, change: Sequence[Passage]) -> Stretch:
    start = _CONTEXT_CHARS if follows_change else 0
    end = len(same) - (_CONTEXT_CHARS if change else 0)
    if end - start < _LEAST_COLLAPSED_CHARS:
        return Stretch(same, "", "", change)
    return Stretch(same[:start], same[start:end], same[end:], change)
