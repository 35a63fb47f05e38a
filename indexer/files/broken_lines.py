"""Rows that a line break has cut apart, where a program wrote a body without quotes."""

import re
from collections import deque
from collections.abc import Iterator

from indexer.files.columns import Layout
from indexer.files.headers import Line
from indexer.files.messages import say
from indexer.files.shapes import has_sentence, holds_date, is_link, is_number, is_outlet

_MOST_LINES = 500
_LONGEST_LABEL = 40
_FOOTNOTE = re.compile(r"(?:备?注|说明|(?:数据)?来源|note|source)[:：]|以上|#|导出|生成|制表", re.I)


class BrokenLines:
    """Gives the lines one by one, and can join the next few to the one that it gave last."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self._lines = lines
        self._ahead: deque[Line] = deque()
        self._any_whole = False

    def __iter__(self) -> Iterator[Line]:
        while self._peek(0):
            yield self._ahead.popleft()

    def mended(self, line: Line, layout: Layout) -> Line:
        """The line, whole. Two that may be one row or two are both marked as faulty."""
        width, at = len(layout.columns), len(line.cells) - 1
        self._any_whole |= at == width - 1
        if line.fault or width == 1 or at >= width or not _is_body(line, at, layout):
            return line
        inner = 0
        while inner < _MOST_LINES and _is_paragraph(self._peek(inner), is_last=at == width - 1):
            inner += 1
        if at == width - 1:
            return self._joined(line, inner)

        last = self._peek(inner)
        if not last or last.fault or at + len(last.cells) != width:
            return line
        opening, *tail = last.cells
        fields = [layout.fields[column] for column in layout.columns[at + 1 :]]
        if _is_typed(opening) or not all(map(_fits, tail, fields)):
            return line
        if at == 0:  # The last line is as wide as any row.
            return self._joined(line, inner + 1) if _is_paragraph(line, is_last=True) else line
        is_no_row = inner or len(last.cells) <= at or has_sentence(opening)
        if is_no_row or any(map(_is_typed, tail)) or any(map(is_outlet, tail)):
            return self._joined(line, inner + 1)
        if not self._any_whole:  # Some programs leave off the empty cells at a row's end.
            return line
        self._ahead[0] = _faulty(last, width)
        return _faulty(line, width)

    def _joined(self, line: Line, count: int) -> Line:
        if not count:
            return line
        cells = list(line.cells)
        for _ in range(count):
            opening, *tail = self._ahead.popleft().cells
            cells[-1] += f"\n{opening}"
            cells += tail
        return Line(line.number, cells, unjoined=line.cells)

    def _peek(self, distance: int) -> Line | None:
        while len(self._ahead) <= distance:
            if (line := next(self._lines, None)) is None:
                return None
            self._ahead.append(line)
        return self._ahead[distance]


def _is_body(line: Line, at: int, layout: Layout) -> bool:
    if bodies := layout.candidates.get("content"):
        return layout.columns[at] in bodies
    return has_sentence(line.cells[at])


def _is_paragraph(line: Line | None, *, is_last: bool) -> bool:
    """Where no cell follows the body, nothing but its wording shows that a line belongs to it."""
    if not line or line.fault or len(line.cells) != 1:
        return False
    return not is_last or (has_sentence(line.cells[0]) and not _FOOTNOTE.match(line.cells[0]))


def _is_typed(text: str) -> bool:
    return not has_sentence(text) and (is_number(text) or is_link(text) or holds_date(text))


def _fits(text: str, field: str | None) -> bool:
    if field in ("published_at", "url"):
        return not text.strip() or (_is_typed(text) or len(text) <= len("刚刚"))
    return is_link(text) or not (has_sentence(text) or (field and len(text) > _LONGEST_LABEL))


def _faulty(line: Line, width: int) -> Line:
    return line._replace(fault=say("too_few_cells", cells=len(line.cells), headings=width))
