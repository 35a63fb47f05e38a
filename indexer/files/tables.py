"""From a grid of cells to rows, whatever stands above, between and below them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from indexer.files.broken_lines import BrokenLines
from indexer.files.cells import text_of
from indexer.files.columns import Layout, Recogniser
from indexer.files.headers import HEADER_SEARCH_ROWS, Line, header_of, names_of
from indexer.files.messages import say
from indexer.files.reports import Notice, Place, Rejection, Report, Row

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
            yield Notice(place.at(head[position].number), say("no_header"))
    elif position:
        yield Notice(place.at(head[position].number), say("header_below"))

    body, any_joined = BrokenLines(chain(head[position + is_written :], filled)), False
    for line in body:
        here = place.at(line.number)
        if new_layout := _as_header(line, layout, recogniser):
            headings, layout = line.cells, new_layout
            continue
        if _is_footer(line.cells):
            yield Notice(here, say("footer", text=text_of(line.cells[0])))
            continue
        if is_delimited and recogniser.lenient:
            line = body.mended(line, layout)
        if line.unjoined and not any_joined:
            any_joined = True
            yield Notice(here, say("line_break"))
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
        return say("too_many_cells", cells=len(cells), headings=len(headings))
    absent = layout.columns[len(cells) :]
    if absent and (len(cells) == 1 or "content" in map(layout.fields.get, absent)):
        return say("too_few_cells", cells=len(cells), headings=len(headings))
    return None
