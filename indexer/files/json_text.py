"""The values in JSON Lines and in JSON documents, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from corpus.errors import InputError, OverLimit
from indexer.files.messages import say
from indexer.files.reports import Place, Rejection
from indexer.files.sources import CHUNK_BYTES
from indexer.files.text import MAX_ROW_CHARS, ROW_TOO_LONG, UNDECODABLE, has_undecodable, lines_of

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
        return OverLimit(say("json_too_large", line=line, limit=MAX_ROW_CHARS))
    return InputError(
        say("json_broken_off", line=line, fault_line=fault_line, fault=_not_json(error))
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
        return say("not_json", fault=error.msg.removesuffix(" at"), position=error.colno)
    return say("json_too_deep")
