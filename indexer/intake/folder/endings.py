"""Where a file's whole rows end, and how long the rest is waited for."""

import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from typing import BinaryIO

import orjson

from indexer.files import ReadOptions, workbooks
from indexer.files.sources import GZIP_MAGIC

# Seconds without a change, after which a file is read to its end.
LOOKS_FINISHED, MAY_BE_FINISHED, LOOKS_CUT = 3.0, 60.0, 600.0
_LONGEST_CELL_LINES = 5_000
_LINE_BYTES = 2**26
_PACKED = (*workbooks.MAGIC, GZIP_MAGIC)
_WIDE = (BOM_UTF16_LE, BOM_UTF16_BE)
# A quote opens a cell only at the cell's start: 5"屏 is text.
_OPENING = re.compile(rb'(?:^|[,\t;|\x01]|\xef\xbc[\x8c\x9b]) *"')
_CLOSING = re.compile(rb'(?:[^"]|"")*+"')


@dataclass(frozen=True)
class Ending:
    whole: int
    """The bytes that hold only whole rows."""
    patience: float


def ending_of(file: BinaryIO, suffix: str, options: ReadOptions) -> Ending:
    first = file.readline(_LINE_BYTES).removeprefix(BOM_UTF8)
    file.seek(0)
    if first.startswith(_PACKED):
        return Ending(0, LOOKS_FINISHED)
    if first.startswith(_WIDE):
        return Ending(0, MAY_BE_FINISHED)
    if options.format == "lines":
        return _ending_of_lines(file, are_json=False)
    if _is_object(first) or (suffix in (".jsonl", ".ndjson") and not first.startswith(b"[")):
        return _ending_of_lines(file, are_json=True)
    if options.format == "csv" or suffix in (".csv", ".tsv", ".tab"):
        return _ending_of_table(file)
    file.seek(max(0, file.seek(0, io.SEEK_END) - 100))
    is_closed = suffix != ".txt" and file.read().rstrip().endswith((b"]", b"}", b">"))
    return Ending(0, LOOKS_FINISHED if is_closed else MAY_BE_FINISHED)


def _ending_of_lines(file: BinaryIO, are_json: bool) -> Ending:
    whole = 0
    while line := file.readline(_LINE_BYTES):
        if line.endswith(b"\n") or (are_json and _is_object(line.removeprefix(BOM_UTF8))):
            whole = file.tell()
    return Ending(whole, LOOKS_CUT if are_json else MAY_BE_FINISHED)


def _ending_of_table(file: BinaryIO) -> Ending:
    whole = open_for = 0
    while line := file.readline(_LINE_BYTES):
        # A quote that stays open this long is a mistake, which must not hold up the later rows.
        is_open = _ends_in_a_cell(line, bool(open_for)) and open_for < _LONGEST_CELL_LINES
        open_for = open_for + 1 if is_open else 0
        if not is_open and line.endswith(b"\n"):
            whole = file.tell()
    return Ending(whole, LOOKS_CUT if open_for else MAY_BE_FINISHED)


def _ends_in_a_cell(line: bytes, inside: bool) -> bool:
    line, position = line.removeprefix(BOM_UTF8), 0
    while quote := _CLOSING.match(line, position) if inside else _OPENING.search(line, position):
        inside, position = not inside, quote.end()
    return inside


def _is_object(line: bytes) -> bool:
    try:
        return isinstance(orjson.loads(line.decode(errors="replace")), dict)
    except orjson.JSONDecodeError:
        return False
