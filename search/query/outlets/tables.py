"""Outlets from a table, with one in each row below a header."""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from pydantic import ValidationError

from corpus.columns import spelling_of
from corpus.errors import InputError, OverLimit
from corpus.outlets.directory import Listing
from indexer.files.cells import text_of
from indexer.files.delimited import delimited_lines
from indexer.files.headers import Line
from indexer.files.sources import encoding_of, lines_of
from indexer.files.workbooks import MAGIC, workbook_cells
from phrases import say
from phrases.fields import raised_in
from search.query.word_lists import parted

MAX_BYTES = 5 * 2**20
_HEADINGS = {
    "name": "name outlet 名称 媒体 媒体名称 媒体名 来源",
    "aliases": "aliases alias 别名 其他名称 简称",
    "domains": "domains domain url 域名 网址",
    "tier": "tier 级别 媒体级别 层级 媒体层级",
    "platform": "platform 平台 媒体平台 平台类型",
}
_FIELD_OF = {each: field for field, headings in _HEADINGS.items() for each in headings.split()}


def read_listings(file: BinaryIO) -> list[Listing]:
    """Raises at the first faulty row, so that a table is loaded whole or not at all."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise OverLimit(say("outlet_error.large_file", limit=MAX_BYTES >> 20))
    if not (listings := list(_listings(_lines(data)))):
        raise InputError(say("outlet_error.no_table"))
    return listings


def _lines(data: bytes) -> list[Line]:
    try:
        if data.startswith(MAGIC):
            return list(workbook_cells(iter([data])))
        text = data.decode(encoding_of(data))
    except (InputError, UnicodeDecodeError) as error:
        raise InputError(say("outlet_error.no_table")) from error
    separator = max(",\t;，", key=lambda each: _header_width(text, each))
    return list(_cut(text, separator))


def _cut(text: str, separator: str) -> Iterator[Line]:
    return delimited_lines(lines_of(io.StringIO(text, newline="")), separator)


def _header_width(text: str, separator: str) -> int:
    return next(filter(None, (len(_header_in(line)) for line in _cut(text, separator))), 0)


def _header_in(line: Line) -> dict[int, str]:
    """The field of each column, if this line is a header. A name alone says nothing."""
    spellings = (spelling_of(text_of(cell)) for cell in line.cells)
    fields = {at: _FIELD_OF[each] for at, each in enumerate(spellings) if each in _FIELD_OF}
    return fields if {"name"} < set(fields.values()) else {}


def _listings(lines: Iterable[Line]) -> Iterator[Listing]:
    """What stands above the first header is a title. Each sheet may have a header of its own."""
    fields: dict[int, str] = {}
    width = 0
    for line in lines:
        cells = [text_of(cell).strip() for cell in line.cells]
        if header := _header_in(line):
            fields, width = header, len(cells)
        elif fields and (line.fault or any(cells)):
            if fault := line.fault or (any(cells[width:]) and say("outlet_error.wide_row")):
                raise InputError(say("outlet_error.at_row", row=line.number, cause=fault))
            yield _listing(line.number, [(fields.get(at), cell) for at, cell in enumerate(cells)])


def _listing(row: int, cells: list[tuple[str | None, str]]) -> Listing:
    """An empty cell states nothing, so it leaves a known outlet's tier as it is."""
    stated: dict[str, object] = {"name": ""} | {name: cell for name, cell in cells if name and cell}
    for name in ("aliases", "domains"):
        stated[name] = parted("\n".join(cell for field, cell in cells if field == name))
    try:
        return Listing.model_validate(stated)
    except ValidationError as error:
        cause = raised_in(error.errors()[0])
        raise InputError(say("outlet_error.at_row", row=row, cause=cause)) from None
