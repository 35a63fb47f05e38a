"""Rejected rows as a table that Excel opens."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from typing import Any

import xlsxwriter

from indexer.files.cells import text_of
from indexer.files.rejects import CUT, HEADINGS, READ_AS
from indexer.files.reports import Rejection
from indexer.valid_text import valid_text
from phrases import Language, translate, worded

_LONGEST_CELL = 32_767
_NOT_IN_A_SHEETS_NAME = re.compile(r"[\[\]:*?/\\']")


def is_tabular(rejections: Iterable[Rejection]) -> bool:
    """A broken line of JSON, or a record with lists, is better mended as JSON."""
    return not any(
        isinstance(row, str) or (row and any(isinstance(c, list | dict) for c in row.values()))
        for row in (each.original for each in rejections)
    )


def rejects_workbook(rejections: Iterable[Rejection], language: Language | None = None) -> bytes:
    """A sheet for each table, with the row, the column and the cause before the row's own cells."""
    tables: dict[object, list[Rejection]] = {}
    for each in rejections:
        tables.setdefault((each.place.at(None), each.read_as), []).append(each)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for number, table in enumerate(tables.values(), start=1):
            name = _NOT_IN_A_SHEETS_NAME.sub(" ", table[0].place.sheet or f"Sheet{number}")[:25]
            is_taken = name.lower() in map(str.lower, book.sheetnames)
            _write(book, f"{name} {number}" if is_taken else name, table, language)
    return file.getvalue()


def _write(
    book: xlsxwriter.Workbook, name: str, table: Sequence[Rejection], language: Language | None
) -> None:
    records = [_cells_of(each) for each in table]
    columns = list(dict.fromkeys(column for record in records for column in record))
    columns += [READ_AS] if table[0].read_as else []
    sheet = book.add_worksheet(name)
    # As text, so that Excel rounds no id that is typed in.
    plain, faulty = (book.add_format({"num_format": "@"}) for _ in range(2))
    faulty.set_bg_color("#FDE2DD")
    sheet.set_column(0, len(HEADINGS) + len(columns), 18, plain)
    sheet.set_column(2, 2, 60, plain)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for at, heading in enumerate([*(translate(code, language) for code in HEADINGS), *columns]):
        sheet.write_string(0, at, _fitted(heading), bold)
    for line, (rejection, record) in enumerate(zip(table, records, strict=True), start=1):
        sheet.write_number(line, 0, rejection.place.line or 0)
        sheet.write_string(line, 1, _fitted(rejection.column))
        sheet.write_string(line, 2, _fitted(worded(rejection.cause, language)))
        for at, column in enumerate(columns, start=len(HEADINGS)):
            cell = rejection.read_as if column == READ_AS else record.get(column)
            sheet.write_string(
                line, at, _fitted(cell), faulty if column == rejection.column else plain
            )


def _cells_of(rejection: Rejection) -> Mapping[str, Any]:
    row = rejection.original
    return {"JSON": row} if isinstance(row, str) else row or {}


def _fitted(cell: Any) -> str:
    if isinstance(cell, datetime):
        cell = cell.date() if cell.time() == time() and not cell.tzinfo else cell.isoformat(" ")
    text = valid_text(text_of(cell))
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        return units[: 2 * (_LONGEST_CELL - len(CUT))].decode("utf-16-le", "ignore") + CUT
    # XlsxWriter takes a string within these tags for its own markup.
    return f"{text} " if text.endswith("</r>") else text
