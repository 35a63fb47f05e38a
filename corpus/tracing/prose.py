"""A text as tracing reads it: a row of units, each a Chinese character, a Latin word or a number.

Punctuation, spacing, script, width and case make no difference.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corpus.text.folding import fold
from corpus.text.points import code_points, text_of
from corpus.text.showing import body_end, body_start

SEED_UNITS = 7
"""A passage is noticed where this many units in a row are the same. A probe is as long."""
LEFT_OUT = "\0"
"""Stands for a unit that does not count, and matches nothing."""

_SEED_SLOTS = 2**18
_FEWEST_PROBES = 60
_STEPS_BETWEEN_PROBES = (2, 9)
# Scripts from here on are written without spaces.
_FIRST_UNSPACED = 0x2E80
# A word is one character of the private planes, so that a row of units is a string.
_FIRST_PRIVATE, _PRIVATE_POINTS = 0xF0000, 0x20000
_IS_WRITING = np.ones(0x40000, dtype=bool)
_IS_WRITING[:0x20000] = np.strings.isalnum(np.arange(0x20000, dtype=np.uint32).view("U1"))
_IS_WRITING[-1] = False
# A site speaks of its own page.
_NOTICE = re.compile(
    r"本(?<![日基根成资原文版]本)(?:文(?![件化])|网|站)[^。!?\n]{0,80}?"
    r"(?:转载|版权|原创|观点|仅供|不构成|公众号)[^。!?\n]{0,80}"
)
_MARKUP = re.compile(r"</?[a-z][a-z\d:-]*(?:\s[^<>]*|/)?>|&(?:[a-z]+|#x?[\da-f]+);", re.I | re.A)

Mask = NDArray[np.bool_]


def without_markup(text: str) -> str:
    """HTML's tags and entities become spaces, so that every other character keeps its place."""
    return _MARKUP.sub(lambda markup: " " * len(markup[0]), text)


@dataclass(frozen=True, eq=False)
class Prose:
    text: str
    folded: str
    units: str
    starts: NDArray[np.intp]
    """Where each unit is in the text, as are `ends`."""
    ends: NDArray[np.intp]

    @classmethod
    def of(cls, text: str) -> Self:
        folded = fold(text)
        points = code_points(folded)
        is_writing = _IS_WRITING.take(points, mode="clip")
        in_word = is_writing & (points < _FIRST_UNSPACED)
        goes_on = np.concatenate(([False], in_word[:-1] & in_word[1:], [False]))[: len(points) + 1]
        starts = np.flatnonzero(is_writing & ~goes_on[:-1])
        ends = np.flatnonzero(is_writing & ~goes_on[1:]) + 1
        units, words = points[starts], np.flatnonzero(in_word[starts])
        units[words] = [
            _FIRST_PRIVATE + crc32(folded[start:end].encode()) % _PRIVATE_POINTS
            for start, end in zip(starts[words].tolist(), ends[words].tolist(), strict=True)
        ]
        return cls(text, folded, text_of(units), starts, ends)

    def without(self, unwanted: Mask) -> Self:
        units = code_points(self.units).copy()
        units[unwanted] = ord(LEFT_OUT)
        return replace(self, units=text_of(units))

    def without_credits(self, title: str) -> Self:
        """Without the bylines above the body, the site's footer below it, and its notices."""
        start, end = body_start(title, self.text), body_end(title, self.text)
        # One line may hold both the body and a notice against reprinting it.
        end = end if 2 * end > len(self.text) else len(self.text)
        unwanted = (self.starts < start) | (self.starts >= end)
        for notice in _NOTICE.finditer(self.folded):
            unwanted[slice(*np.searchsorted(self.starts, notice.span()))] = True
        return self.without(unwanted)

    @cached_property
    def weights(self) -> NDArray[np.intp]:
        """Each unit's characters, with the punctuation after it. Spaces are not counted."""
        seen = np.concatenate(([0], np.cumsum(code_points(self.folded) > ord(" "))))
        return np.diff(seen[self.starts[1:]], prepend=0, append=seen[-1])[: len(self.units)]

    @cached_property
    def characters(self) -> int:
        return int(self.weights.sum())

    @cached_property
    def backwards(self) -> str:
        return self.units[::-1]

    def span(self, first: int, after_last: int) -> tuple[int, int]:
        """Where these units are in the text."""
        return int(self.starts[first]), int(self.ends[after_last - 1])

    @cached_property
    def seeds(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at in range(len(self.units) - SEED_UNITS + 1):
            if LEFT_OUT not in (seed := self.units[at : at + SEED_UNITS]):
                found.setdefault(seed, []).append(at)
        return found

    def likely_seeds_in(self, other: "Prose") -> list[int]:
        """Every place in the other text where one of `seeds` begins, and a few more."""
        return np.flatnonzero(self._is_seed_slot[other._seed_slots]).tolist()

    @cached_property
    def _seed_slots(self) -> NDArray[np.uint32]:
        points = code_points(self.units)
        slots = np.zeros(max(len(points) - SEED_UNITS + 1, 0), dtype=np.uint32)
        for at in range(SEED_UNITS):
            slots = slots * np.uint32(40_503) + points[at : at + len(slots)]
        return slots % np.uint32(_SEED_SLOTS)

    @cached_property
    def _is_seed_slot(self) -> Mask:
        table = np.zeros(_SEED_SLOTS, dtype=bool)
        table[self._seed_slots] = True
        return table

    def probes(self) -> list[str]:
        """Short quotations from end to end, to search for. In a short text they overlap."""
        spans = (self.span(at, at + SEED_UNITS) for at in self._probe_places())
        return list(dict.fromkeys(self.folded[start:end] for start, end in spans))

    def _probe_places(self) -> Iterator[int]:
        """The index holds punctuation, which a copy may change, so a probe avoids it if it can."""
        step = int(np.clip(len(self.units) // _FEWEST_PROBES, *_STEPS_BETWEEN_PROBES))
        at, last = 0, len(self.units) - SEED_UNITS
        while at <= last:
            near = range(at, min(at + step, last + 1))
            at = next(filter(self._is_unbroken, near), at)
            if LEFT_OUT not in self.units[at : at + SEED_UNITS]:
                yield at
            at += step

    def _is_unbroken(self, at: int) -> bool:
        start, end = self.span(at, at + SEED_UNITS)
        return end - start == SEED_UNITS or self.folded[start:end].replace(" ", "").isalnum()
