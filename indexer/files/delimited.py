"""CSV and its kin. A broken quote costs one row, not the rest of the file."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

from indexer.files.columns import Layout, Recogniser
from indexer.files.headers import HEADER_SEARCH_ROWS, Line, header_among
from indexer.files.sources import (
    MAX_ROW_CHARS,
    ROW_TOO_LONG,
    UNDECODABLE,
    has_undecodable,
    lines_of,
)
from phrases import say

HEAD_CHARS = 2**16
_SEPARATORS = ",\t;|\x01，；"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*\n', re.I)
# Around a table that was copied from a chat.
_FENCE = re.compile(r"```[a-z]*\s*")
_NONE = "\0"

csv.field_size_limit(MAX_ROW_CHARS)


def separator_in(head: str, recogniser: Recogniser) -> tuple[str, Layout]:
    """The separator under which the header makes the most sense, and that header."""
    declared = _SEPARATOR_LINE.match(head)
    found = []
    for separator in declared[1] if declared else _SEPARATORS:
        first = first_lines(head, separator)
        layout = header_among(first or [Line(0, [])], recogniser)[1]
        # Where no name is known, the right separator is the one that cuts most lines alike.
        widths = Counter(len(line.cells) for line in first if len(line.cells) > 1)
        alike = max(widths.values()) / len(first) if widths and layout.missing else 0
        is_grid = not layout.missing or alike > 1 / 3
        known = (not layout.missing, len(layout.candidates))
        merit = (*known, separator.isascii(), alike, len(layout.columns))
        found.append((merit, is_grid, separator, layout))

    _, is_grid, separator, layout = max(found, key=itemgetter(0))
    # In a table of one column, a comma is only a comma.
    return separator if is_grid and len(layout.columns) > 1 else _NONE, layout


def first_lines(head: str, separator: str) -> list[Line]:
    lines = delimited_lines(lines_of(io.StringIO(head)), separator, is_cut=len(head) >= HEAD_CHARS)
    return list(islice((line for line in lines if line.cells), HEADER_SEARCH_ROWS))


def delimited_lines(
    lines: Iterator[tuple[int, str | None]], separator: str, *, is_cut: bool = False
) -> Iterator[Line]:
    """`is_cut` says that the file goes on, so that a quote still open at the end is not broken."""
    again: deque[tuple[int, str | None]] = deque()
    taken: list[tuple[int, str | None]] = []
    is_spent = False

    def feed() -> Iterator[str]:
        nonlocal is_spent
        size = 0
        while line := again.popleft() if again else next(lines, None):
            size = (size if taken else 0) + len(line[1] or "")
            taken.append(line)
            if line[1] is None or size > MAX_ROW_CHARS:
                raise csv.Error
            yield line[1]
        is_spent = True

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=True
            ):
                number, first = taken[0]
                taken.clear()
                declares = number == 1 and _SEPARATOR_LINE.fullmatch(first or "")
                if not (declares or _FENCE.fullmatch(first or "")):
                    yield _checked(number, cells)
            return
        except csv.Error:
            (number, first), *rest = taken
            if is_cut and is_spent and number > 1:
                return
            is_spent = False
            taken.clear()
            again.extendleft(reversed(rest))
            yield (
                Line(number, [], ROW_TOO_LONG)
                if first is None
                else _unquoted(number, first, separator)
            )


def _checked(number: int, cells: list[str]) -> Line:
    return Line(number, cells, UNDECODABLE if any(map(has_undecodable, cells)) else None)


def _unquoted(number: int, line: str, separator: str) -> Line:
    """A line that is not CSV. Its quotes may be mere text, as in `"云溪"回应`."""
    cells = line.rstrip("\n").split(separator)
    if all(cell.count('"') % 2 == 0 and not re.fullmatch('".*"', cell) for cell in cells):
        return _checked(number, cells)
    return Line(number, cells, say("file.broken_quote"))
