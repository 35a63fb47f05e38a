"""A cell's value as text, whichever format it came from."""

import re
from datetime import date, time
from typing import Any

import orjson

from corpus.errors import InputError
from indexer.files.messages import say

LARGEST_EXACT_FLOAT = 2**53
_PLACEHOLDERS = frozenset(
    ("null", "NULL", "(null)", "None", "nan", "NaN", "NaT", "N/A", "n/a", "NA", "#N/A", "\\N")
) | {"-", "--", "—", "/", "undefined"}
_INVISIBLE = "\0\x1a\u200b\ufeff"
_BETWEEN_TAGS = re.compile(r"[,，;；、|\n]|#\s*#|\s#|^#(?=.)")
_AROUND_TAG = " \t\r\u3000'\"[]"


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip().strip(_INVISIBLE).strip()
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < LARGEST_EXACT_FLOAT:
        return str(int(cell))  # A spreadsheet holds every number as a float.
    if isinstance(cell, bool | list | tuple | dict):
        try:
            return orjson.dumps(cell, default=str).decode()
        except orjson.JSONEncodeError as error:
            raise InputError(say("nested_value", fault=error)) from None
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell)


def label_of(cell: Any) -> str:
    """Short text, or "" where the file only says that it has none."""
    text = ", ".join(map(text_of, cell)) if isinstance(cell, list) else text_of(cell)
    return "" if text in _PLACEHOLDERS else text


def prose_of(cell: Any) -> str:
    """A title or a body. Scrapers often leave these as lists of paragraphs."""
    text = "\n".join(map(text_of, cell)).strip() if isinstance(cell, list) else text_of(cell)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def tags_of(cell: Any) -> tuple[str, ...]:
    """From a list, or from text such as `供水,民生`, `#供水# #民生#` or `['供水', '民生']`."""
    if isinstance(cell, list | tuple):
        tags = [label_of(tag.get("name", tag) if isinstance(tag, dict) else tag) for tag in cell]
    else:
        text = label_of(cell)
        around = _AROUND_TAG + ("#" if text.startswith("#") else "")
        tags = [tag.strip(around) for tag in _BETWEEN_TAGS.split(text)]
    return tuple(dict.fromkeys(filter(None, tags)))
