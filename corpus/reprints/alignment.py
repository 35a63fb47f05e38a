"""Where two sequences of letters differ."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

Gap = tuple[int, int, int, int]
"""A start and an end in the old sequence, and in the new."""


def gaps_between(old: list[str], new: list[str]) -> Iterator[Gap]:
    # Copies mostly differ in one place, and cutting off the rest spares the matcher's square.
    head, tail = _common_opening(old, new), _common_opening(old[::-1], new[::-1])
    # A phrase that recurs is in both, and the longer has the better claim to it.
    excess = max(head + tail - min(len(old), len(new)), 0)
    head, tail = (head - excess, tail) if head < tail else (head, tail - excess)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    start = new_start = head
    for at, new_at, size in SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks():
        if size == 1:  # One letter in common is chance.
            continue
        if (start, new_start) != (head + at, head + new_at):
            yield start, head + at, new_start, head + new_at
        start, new_start = head + at + size, head + new_at + size


def _common_opening(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))
