"""From a grid of cells to rows, whatever stands above, between and below them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from indexer.files.cells import has_sentence, holds_date, is_link, is_number, is_outlet, text_of
from indexer.files.columns import Layout, Recogniser
from indexer.files.headers import HEADER_SEARCH_ROWS, Line, header_of, names_of
from indexer.files.reports import Notice, Place, Rejection, Report, Row
from phrases import say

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
    return line._replace(fault=say("file.too_few_cells", cells=len(line.cells), headings=width))


_FIELDS_OF_A_NEW_HEADER = 3
_LONGEST_HEADING = 40
_INDEX_HEADINGS = ("", "Unnamed: 0")
_FOOTER = re.compile(
    r"(?:合计|总计|小计|总数|共计?|total|grand total)[:：]?\s*\d*\s*[条篇行]?(?:数据|记录)?"
    r"|(?:导出|生成|制表)(?:时间|日期|人)[:：].*|\(\d+ rows?(?: affected)?\)",
    re.I,
)
_FIGURE = re.compile(r"[\d.,% -]*[条篇]?")


def table_rows(
    lines: Iterable[Line], place: Place, recogniser: Recogniser, *, is_delimited: bool = False
) -> Iterator[Row | Report]:
    """Raises `UnknownLayout` before the first row if no header is found, unless lenient."""
    filled = (line for line in lines if line.fault or any(map(text_of, line.cells)))
    head = list(islice(filled, HEADER_SEARCH_ROWS))
    if not head:
        return
    position, layout, is_written = header_of(head, recogniser)
    if layout.missing and not recogniser.lenient:
        raise layout.complaint()
    headings = head[position].cells if is_written else layout.columns
    if not is_written:
        if position or recogniser.header is None:
            yield Notice(place.at(head[position].number), say("file.no_header"))
    elif position:
        yield Notice(place.at(head[position].number), say("file.header_below"))

    body, any_joined = BrokenLines(chain(head[position + is_written :], filled)), False
    for line in body:
        here = place.at(line.number)
        if new_layout := _as_header(line, layout, recogniser):
            headings, layout = line.cells, new_layout
            continue
        if _is_footer(line.cells):
            yield Notice(here, say("file.footer", text=text_of(line.cells[0])))
            continue
        if is_delimited and recogniser.lenient:
            line = body.mended(line, layout)
        if line.unjoined and not any_joined:
            any_joined = True
            yield Notice(here, say("file.line_break"))
        record = _record(line.cells, headings, layout)
        if fault := line.fault or _misfit(line.cells, headings, layout):
            yield Rejection(here, fault, record or None)
        else:
            unjoined = _record(line.unjoined, headings, layout) if line.unjoined else None
            yield Row(here, record, layout, unjoined)


def _as_header(line: Line, current: Layout, recogniser: Recogniser) -> Layout | None:
    """Crawlers write the header again with each run, and joined files bring their own."""
    if not all(isinstance(cell, str) and len(cell) <= _LONGEST_HEADING for cell in line.cells):
        return None
    if any(cell.strip()[:1].isdigit() for cell in line.cells):
        return current if names_of(line.cells) == current.columns else None
    layout = recogniser.layout(names_of(line.cells))
    is_new = not layout.missing and len(layout.candidates) >= _FIELDS_OF_A_NEW_HEADER
    return layout if is_new or layout.columns == current.columns else None


def _is_footer(cells: Sequence[Any]) -> bool:
    return bool(cells and _FOOTER.fullmatch(text_of(cells[0]))) and all(
        _FIGURE.fullmatch(text_of(cell)) for cell in cells[1:]
    )


def _record(cells: Sequence[Any], headings: Sequence[Any], layout: Layout) -> dict[str, Any]:
    record = dict(zip(layout.columns, cells, strict=False))
    for position in range(len(layout.columns), len(cells)):
        record[f"column {position + 1}"] = cells[position]
    # pandas writes its row numbers under no name.
    if cells and text_of(headings[0]) in _INDEX_HEADINGS and text_of(cells[0]).isdecimal():
        del record[layout.columns[0]]
    return record


def _misfit(cells: Sequence[Any], headings: Sequence[Any], layout: Layout) -> str | None:
    """Some programs leave off empty cells at the end, but a row without its text is broken."""
    if any(map(text_of, cells[len(headings) :])):
        return say("file.too_many_cells", cells=len(cells), headings=len(headings))
    absent = layout.columns[len(cells) :]
    if absent and (len(cells) == 1 or "content" in map(layout.fields.get, absent)):
        return say("file.too_few_cells", cells=len(cells), headings=len(headings))
    return None
