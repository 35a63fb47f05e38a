"""Records as a workbook, a CSV file or JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import orjson

from engine.connection import Json
from search.export.spreadsheets import PIECE_BYTES, Cell, Link, csv_bytes, xlsx_bytes

Format = Literal["xlsx", "csv", "jsonl"]
Headers = Literal["en", "zh"]
Column = tuple[str, str, int]
"""A field, its Chinese header and its width."""

MEDIA_TYPES: dict[Format, str] = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson",
}


def file_of(
    records: Iterable[Json], columns: Sequence[Column], file_format: Format, headers: Headers
) -> Iterator[bytes]:
    """A table has the columns; JSON Lines has the records whole."""
    if file_format == "jsonl":
        return _json_lines(records)
    header = [chinese if headers == "zh" else name for name, chinese, _ in columns]
    rows = ([_cell(name, record[name]) for name, _, _ in columns] for record in records)
    if file_format == "csv":
        return csv_bytes(header, rows)
    return xlsx_bytes(header, rows, widths=[width for _, _, width in columns])


def _json_lines(records: Iterable[Json]) -> Iterator[bytes]:
    pending = bytearray()
    for record in records:
        pending += orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
        if len(pending) > PIECE_BYTES:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)


def _cell(name: str, value: Cell | list[str] | tuple[str, ...] | dict[str, str] | None) -> Cell:
    if name == "url" and value:
        return Link(value)
    if isinstance(value, list | tuple):
        return ", ".join(value)
    if isinstance(value, dict):
        return orjson.dumps(value).decode() if value else ""
    return "" if value is None else value
