"""Records as a workbook, a CSV file or JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal

import orjson

from engine.connection import Json
from engine.store import Store
from indexer.subjects.records import find_subject
from phrases import Language, translate
from search.export.spreadsheets import PIECE_BYTES, Cell, Link, csv_bytes, xlsx_bytes
from search.query.criteria import LABELS, Search

Format = Literal["xlsx", "csv", "jsonl"]
Headers = Language
Column = tuple[str, str, int]
"""A field, the code of its header and its width."""

MEDIA_TYPES: dict[Format, str] = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson",
}


def columns_of(section: str, /, **widths: int) -> tuple[Column, ...]:
    """Their headers are in that section of the catalogue."""
    return tuple((field, f"{section}.{field}", width) for field, width in widths.items())


def file_of(
    records: Iterable[Json], columns: Sequence[Column], file_format: Format, headers: Headers
) -> Iterator[bytes]:
    """A table has the columns; JSON Lines has the records whole."""
    if file_format == "jsonl":
        return _json_lines(records)
    header = [translate(code, headers) for _, code, _ in columns]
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
    if value is None:
        return ""
    if isinstance(value, str):
        return Link(value) if name == "url" else value
    if isinstance(value, dict):
        return orjson.dumps(value).decode() if value else ""
    return ", ".join(value) if isinstance(value, list | tuple) else value


# File systems take 255 bytes, and a character may need four.
_MAX_SUBJECT_CHARS = 50


def title_of(store: Store, search: Search) -> str:
    """Its subject's name and its query or, for want of both, the names that it is filtered by."""
    subject = find_subject(store, search.subject).name if search.subject else ""
    names = (name for label in LABELS for name in getattr(search, label))
    return f"{subject} {search.q.strip()}".strip() or " ".join(names)


def file_name(subject: str, now: datetime, extension: str, kind: str = "") -> str:
    """Signs go, since file systems refuse many. A minus stays, so -招聘 does not read as 招聘."""
    words = "_".join(re.findall(r"[\w-]+", subject))[:_MAX_SUBJECT_CHARS].strip("_")
    # A command would take a leading minus for an option.
    words = f"tingchao_{words}".strip("_") if words[:1] in ("", "-") else words
    return "_".join(filter(None, (words, kind, f"{now:%Y-%m-%d_%H%M%S}"))) + f".{extension}"
