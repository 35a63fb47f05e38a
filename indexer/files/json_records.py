"""From JSON Lines and JSON documents to flat records: wrappers opened, nested names dotted."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from corpus.errors import InputError, OverLimit
from indexer.files.columns import Recogniser
from indexer.files.reports import Place, Record, Rejection, Row
from indexer.files.sources import (
    CHUNK_BYTES,
    MAX_ROW_CHARS,
    ROW_TOO_LONG,
    UNDECODABLE,
    has_undecodable,
    lines_of,
)
from phrases import say

# Python's own writers leave NaN, and crawlers leave raw tabs and halves of emoji.
_LENIENT = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_int=lambda digits: int(digits) if len(digits) < 19 else digits,
)
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?:#|//).*\n|```[a-z]*)*+")
_SURELY_SHALLOW = 200
_COMMENTS = ("#", "//")

Values = Iterator[tuple[Place, Any] | Rejection]


def line_values(text: TextIO, place: Place) -> Values:
    for number, line in lines_of(text):
        here = place.at(number)
        if line is None:
            yield Rejection(here, ROW_TOO_LONG)
            continue
        try:
            value = orjson.loads(line)
            if line.count("[") + line.count("{") > _SURELY_SHALLOW:
                orjson.dumps(value)  # It writes less depth than it reads.
            yield here, value
        except (orjson.JSONDecodeError, orjson.JSONEncodeError):
            if not line.lstrip().startswith(_COMMENTS):
                yield from _irregular_line(line.strip(), here)


def _irregular_line(line: str, place: Place) -> Values:
    if has_undecodable(line):
        yield Rejection(place, UNDECODABLE, line)
        return
    values, position = [], 0
    try:
        while (position := _next_value(line, position)) < len(line):
            value, position = _LENIENT.raw_decode(line, position)
            values.append((place, _encodable(value)))
    except (ValueError, RecursionError) as error:
        yield Rejection(place, _not_json(error), line)
    else:
        yield from values


def document_values(text: TextIO, place: Place) -> Values:
    """The items of top-level arrays and any other top-level values, without holding the file."""
    held, position, line, in_array = "", 0, 1, False
    while True:
        start = _next_value(held, position)
        line += held.count("\n", position, start)
        position = start
        if held.startswith("]" if in_array else "[", start):
            in_array, position = not in_array, start + 1
            continue
        try:
            value, position = _LENIENT.raw_decode(held, start)
            value = _encodable(value)
        except (ValueError, RecursionError) as error:
            fault_line = line + held.count("\n", start, getattr(error, "pos", start))
            held, position = held[start:], 0
            # Whether the value is broken or only unfinished shows once more has been read.
            if len(held) < MAX_ROW_CHARS and (more := text.read(max(CHUNK_BYTES, len(held)))):
                held += more
                continue
            if not held and not in_array:
                return
            raise _unreadable(error, len(held), line, fault_line) from None
        written = held[start:position]
        if has_undecodable(written):
            yield Rejection(place.at(line), UNDECODABLE, written.replace("\n", " "))
        else:
            yield place.at(line), value
        line += written.count("\n")


def _unreadable(error: Exception, size: int, line: int, fault_line: int) -> InputError:
    if size >= MAX_ROW_CHARS:
        return OverLimit(say("file.json_too_large", line=line, limit=MAX_ROW_CHARS))
    return InputError(
        say("file.json_broken_off", line=line, fault_line=fault_line, fault=_not_json(error))
    )


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _encodable(value: Any) -> Any:
    value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise RecursionError from None
    return value


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return say("file.not_json", fault=error.msg.removesuffix(" at"), position=error.colno)
    return say("file.json_too_deep")


_WRAPPERS = {"data", "items", "list", "records", "RECORDS", "rows", "result", "results", "hits"}
_WRAPPERS |= {"articles", "posts", "statuses", "events"}
_MONGO_TYPES = ("$oid", "$date", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal")
_DEEPEST = 4


def json_rows(values: Values, recogniser: Recogniser) -> Iterator[Row | Rejection]:
    for item in values:
        if isinstance(item, Rejection):
            yield item
            continue
        place, value = item
        for each in _unwrapped(value, recogniser):
            if isinstance(each, dict):
                record = flattened(each)
                yield Row(place, record, recogniser.layout(tuple(record)))
            else:
                yield Rejection(
                    place, say("file.not_an_object"), json.dumps(each, ensure_ascii=False)
                )


def flattened(record: Record, depth: int = _DEEPEST) -> Record:
    if dict not in map(type, record.values()):
        return record
    if isinstance(record.get("_source"), dict) and depth:  # A hit dumped from a search engine.
        return flattened({"id": record.get("_id")} | record["_source"], depth - 1)
    flat: dict[str, Any] = {}
    for name, cell in record.items():
        while isinstance(cell, dict) and len(cell) == 1 and next(iter(cell)) in _MONGO_TYPES:
            (cell,) = cell.values()
        if isinstance(cell, dict) and depth:
            flat |= {f"{name}.{key}": each for key, each in flattened(cell, depth - 1).items()}
        else:
            flat[name] = cell
    return flat


def _unwrapped(value: Any, recogniser: Recogniser) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    is_row = not recogniser.layout(tuple(value)).missing
    if is_row and _WRAPPERS.isdisjoint(value):
        return [value]
    # A post may hold a list of comments, so a row is opened only under a wrapper's usual names.
    inside = {name: cell for name, cell in value.items() if not is_row or name in _WRAPPERS}
    lists = list(_lists_of_objects(inside, _DEEPEST))
    of_rows = [each for each in lists if not recogniser.layout(tuple(flattened(each[0]))).missing]
    if of_rows:
        return [row for each in of_rows for row in each]
    if lists and recogniser.layout(tuple(flattened(value))).missing:
        return max(lists, key=len)  # So that the error lists the columns of the rows.
    return [value]


def _lists_of_objects(value: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for cell in value.values():
        if isinstance(cell, list) and cell and isinstance(cell[0], dict):
            yield cell
        elif isinstance(cell, dict) and depth:
            yield from _lists_of_objects(cell, depth - 1)
