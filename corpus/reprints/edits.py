"""What was changed between two short texts, and whether a change makes it other news."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from corpus.reprints.alignment import gaps_between
from corpus.reprints.names import name_spans
from corpus.reprints.opposites import are_opposites, is_negative

WORD_LETTERS = 4
NAME_LETTERS = 8

_TOKEN = re.compile(r"\d+(?:点\d+)?|[a-z]+|.")
_FIGURE_ALONE = re.compile(r"[^a-z]*\d[^a-z]*")
_PLACE = re.compile(
    r".?(?:[省市县区镇乡村州路街桥站湖厂局校]|公司|集团|股份|银行|医院|大学|[中小]学|警方)"
)


class Edit(NamedTuple):
    before: str
    """All of the first text up to the edit."""
    old: str
    new: str
    after: str
    apart: bool
    """Whether it adds, drops or replaces whole clauses, rather than words within one."""
    ends_a_clause: bool

    @property
    def size(self) -> int:
        return max(len(_TOKEN.findall(each)) for each in (self.old, self.new))

    @property
    def is_small(self) -> bool:
        return self.size <= WORD_LETTERS

    @property
    def replaces(self) -> bool:
        return bool(self.old and self.new)

    @property
    def is_swap(self) -> bool:
        """A word, a name or a figure was put in the place of another."""
        return self.replaces and self.size <= NAME_LETTERS

    @property
    def is_an_aside(self) -> bool:
        """What one text has beside the other: a clause, or more than a word at either end."""
        if self.replaces:
            return False
        words = self.old + self.new
        if self.is_small:
            return self.apart and not _FIGURE_ALONE.fullmatch(words)
        return self.apart or not ((self.before and self.after) or is_negative(words, self.after))

    @property
    def changes_a_fact(self) -> bool:
        return self.size <= NAME_LETTERS and (
            self.contradicts or self._changes_a_figure() or self._changes_a_name()
        )

    @property
    def contradicts(self) -> bool:
        if (self.apart or not self.after) and not self.replaces:
            return False  # Only cut off, or added to.
        negates = is_negative(self.old, self.after) != is_negative(self.new, self.after)
        return are_opposites(self.old, self.new) or (negates and (self.is_small or not self.apart))

    @property
    def changes_a_place(self) -> bool:
        """Whether it swaps the name of a place or an institution."""
        return self.is_swap and not self.ends_a_clause and bool(_PLACE.match(self.after))

    def _changes_a_figure(self) -> bool:
        old, new = _TOKEN.findall(self.old), _TOKEN.findall(self.new)
        ends = ((old[0], new[0]), (old[-1], new[-1])) if old and new else ()
        return any(one != other and one[0].isdigit() and other[0].isdigit() for one, other in ends)

    def _changes_a_name(self) -> bool:
        return self.changes_a_place or (
            self.is_swap and self.is_small and all(map(self._is_a_name, (self.old, self.new)))
        )

    def _is_a_name(self, word: str) -> bool:
        before = self.before[-WORD_LETTERS:]
        spans = name_spans(before + word + self.after[:WORD_LETTERS])
        return any(start < len(before + word) and end > len(before) for start, end in spans)


def edits_between(one: Sequence[str], other: Sequence[str]) -> list[Edit]:
    """The edits that turn one list of clauses into the other. Punctuation makes none."""
    if "".join(one) == "".join(other):
        return []
    (old, old_breaks), (new, new_breaks) = _tokens_of(one), _tokens_of(other)
    return [
        Edit(
            "".join(old[:start]),
            "".join(old[start:end]),
            "".join(new[new_start:new_end]),
            "".join(old[end:]),
            (start == end or {start, end} <= old_breaks)
            and (new_start == new_end or {new_start, new_end} <= new_breaks),
            end in old_breaks,
        )
        for start, end, new_start, new_end in gaps_between(old, new)
    ]


def _tokens_of(clauses: Sequence[str]) -> tuple[list[str], set[int]]:
    tokens = list(map(_TOKEN.findall, clauses))
    return [token for each in tokens for token in each], {0, *accumulate(map(len, tokens))}
