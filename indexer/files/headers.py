"""Which line of a table is its header, if it has one."""

import re
from collections.abc import Sequence
from statistics import multimode
from typing import Any, NamedTuple

from indexer.files.cells import holds_date, is_link, is_number, text_of, words_in
from indexer.files.columns import Layout, Recogniser

HEADER_SEARCH_ROWS = 50
_REMARK = re.compile(r"[(（\[【].*[)）\]】]")
_WORDS_OF_A_TEXT = 12


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]
    fault: str | None = None
    unjoined: Sequence[Any] | None = None
    """The cells of its first line, where several were joined."""


class Header(NamedTuple):
    position: int
    """Among the lines. In a table without a header, that of the first row."""
    layout: Layout
    is_written: bool = True


def header_of(lines: Sequence[Line], recogniser: Recogniser) -> Header:
    position, layout = header_among(lines, recogniser)
    if not recogniser.lenient or (not layout.missing and recogniser.header is not False):
        return Header(position, layout)

    widths = [_width(line) for line in lines]
    usual = max(multimode(widths))
    # A title above a table is a single cell.
    start = next(at for at, width in enumerate(widths) if width >= min(usual, 2))
    if recogniser.header is not False:
        # pandas leaves its first column without a name.
        full = next(at for at in range(start, len(lines)) if widths[at] >= usual - 1)
        for position in (full, start):
            layout = recogniser.layout(names_of(lines[position].cells))
            if _may_be_names(lines[position], layout, recogniser):
                return Header(position, layout)
    count = max(multimode(len(line.cells) for line in lines[start:]))
    return Header(start, recogniser.layout(names_of([""] * count)), is_written=False)


def header_among(lines: Sequence[Line], recogniser: Recogniser) -> tuple[int, Layout]:
    """The line that names the most fields or, if none has those required, the widest one."""
    layouts = [recogniser.layout(names_of(line.cells)) for line in lines]
    known = [
        position
        for position, layout in enumerate(layouts)
        if not layout.missing and _may_be_names(lines[position], layout, recogniser)
    ]
    if not known:
        widest = max(range(len(lines)), key=lambda position: _width(lines[position]))
        return widest, recogniser.unrecognised(layouts[widest])
    best = max(known, key=lambda position: len(layouts[position].candidates))
    # An earlier line that names two fields is the header of a table that another one follows.
    best = next((at for at in known if at < best and len(layouts[at].candidates) >= 2), best)
    return best, layouts[best]


def names_of(cells: Sequence[Any]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, start=1):
        name = text_of(cell) or f"column {position}"
        names[f"{name} ({position})" if name in names else name] = None
    return tuple(names)


def _may_be_names(line: Line, layout: Layout, recogniser: Recogniser) -> bool:
    """A row may hold a word such as `text`, and a header a year or a long question."""
    texts = list(filter(None, map(text_of, line.cells)))
    is_numbered = len(texts) > 1 and texts == [str(number) for number in range(len(texts))]
    if recogniser.header or is_numbered or len(layout.candidates) >= 2:
        return True
    values = sum(map(_is_value, texts))
    return values <= len(layout.candidates) or values < len(texts) / 8


def _is_value(text: str) -> bool:
    bare = _REMARK.sub("", text[:200])
    is_prose = "。" in bare or words_in(bare) >= _WORDS_OF_A_TEXT
    return is_prose or is_number(bare) or is_link(bare) or holds_date(bare)


def _width(line: Line) -> int:
    return sum(bool(text_of(cell)) for cell in line.cells)
