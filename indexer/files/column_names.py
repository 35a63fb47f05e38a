"""Columns' names as a message quotes them."""

import re
from collections.abc import Iterable
from itertools import islice

from phrases import joined, say

_LONGEST_NAME = 60
_NAMES_SHOWN = 40
_NUMBERED = re.compile(r"column (\d+)")


def column_name(column: str) -> str:
    """A column without a heading goes by its number."""
    numbered = _NUMBERED.fullmatch(column)
    return say("file.numbered_column", number=numbered[1]) if numbered else column


def listed(columns: Iterable[str]) -> str:
    names = (column_name(each[:_LONGEST_NAME]) for each in islice(columns, _NAMES_SHOWN))
    return joined("file.between_columns", (say("file.quoted_column", column=n) for n in names))
