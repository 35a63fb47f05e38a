"""Rejected rows as a table that Excel opens, and the way back from any file of rejects."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import lru_cache
from typing import Any

import xlsxwriter
from pydantic import ValidationError

from corpus.errors import InputError
from indexer.files.article_columns import ARTICLE_COLUMNS
from indexer.files.cells import text_of
from indexer.files.choices import Choices
from indexer.files.columns import Recogniser
from indexer.files.messages import WORDINGS, Language, say, worded
from indexer.files.options import zone_named
from indexer.files.reports import Rejection, Report, Row

READ_AS = "_read_as"
_HEADINGS = ("rejected_row", "rejected_column", "rejected_because")
_ADDED = {READ_AS} | {wording for kind in _HEADINGS for wording in WORDINGS[kind].values()}
_LONGEST_CELL = 32_767
_CUT = "…[cut at Excel's limit]"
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
    sheet.set_column(0, len(_HEADINGS) + len(columns), 18, plain)
    sheet.set_column(2, 2, 60, plain)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for at, heading in enumerate([*(worded(say(kind), language) for kind in _HEADINGS), *columns]):
        sheet.write_string(0, at, _fitted(heading), bold)
    for line, (rejection, record) in enumerate(zip(table, records, strict=True), start=1):
        sheet.write_number(line, 0, rejection.place.line or 0)
        sheet.write_string(line, 1, _fitted(rejection.column))
        sheet.write_string(line, 2, _fitted(worded(rejection.cause, language)))
        for at, column in enumerate(columns, start=len(_HEADINGS)):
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
    text = text_of(cell).encode(errors="replace").decode()
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        return units[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    # XlsxWriter takes a string within these tags for its own markup.
    return f"{text} " if text.endswith("</r>") else text


def as_before_rejection(
    items: Iterable[Row | Report],
) -> Iterator[tuple[Choices | None, Row | Report]]:
    """Each item without what a file of rejects adds, and with how its first table was read."""
    read_as = None
    for item in items:
        if isinstance(item, Row) and not _ADDED.isdisjoint(item.layout.columns):
            read_as = _choices_in(text_of(item.record.get(READ_AS)))
            record = {name: cell for name, cell in item.record.items() if name not in _ADDED}
            columns = tuple(name for name in item.layout.columns if name not in _ADDED)
            item = Row(item.place, record, replace(item.layout, columns=columns))
            for column, cell in record.items():
                if isinstance(cell, str) and cell.endswith(_CUT):
                    item = Rejection(item.place, say("cut_short", column=column), record, column)
        elif isinstance(item, Row):
            read_as = None
        yield read_as, item


@lru_cache(maxsize=64)
def _choices_in(text: str) -> Choices | None:
    """None, too, for a cell that was damaged in the mending."""
    try:
        choices = Choices.model_validate_json(text)
        Recogniser(ARTICLE_COLUMNS, choices.columns)
        zone_named(choices.time_zone or "UTC")
    except (ValidationError, InputError):
        return None
    return choices
