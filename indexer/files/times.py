"""Times as people and crawlers write them. One that could mean two things is never guessed.

One number may be a Unix time, Excel's days, or a date without punctuation.
"""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, get_args

from corpus.errors import InputError
from indexer.files.cells import label_of
from indexer.files.options import DateOrder, ReadOptions
from indexer.files.time_words import (
    LONGEST_TIME,
    IncompleteTime,
    from_words,
    orders_fitting,
    plain_time,
    time_inside,
)
from phrases import say

_SCIENTIFIC = re.compile(r"\d[.,]?(\d{0,30})[eE]\+?\d\d?", re.ASCII)
_DIGITS_TO_THE_MINUTE = 9
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_EXCEL_DAYS = range(20_000, 70_000)
_DIGIT_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_TICKS_A_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 16: 10**6, 19: 10**9}


def in_full(text: str) -> str:
    """The digits of a number such as 1.610714173E+12, and any other text as it is."""
    return str(int(Decimal(text.replace(",", ".")))) if _SCIENTIFIC.fullmatch(text) else text


def is_rounded_time(text: str) -> bool:
    """A spreadsheet shows a long number by its first six digits, and saves it so."""
    if not (match := _SCIENTIFIC.fullmatch(text)):
        return False
    is_a_time = len(in_full(text)) in _TICKS_A_SECOND.keys() | _DIGIT_FORMATS.keys()
    return is_a_time and 1 + len(match[1]) < _DIGITS_TO_THE_MINUTE


def from_number(text: str) -> datetime:
    number, digits = float(text), text.partition(".")[0]
    if int(number) in _EXCEL_DAYS:
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(number * 86400))
    # As seconds since 1970, numbers that start with these years lie after 2032.
    if len(digits) in _DIGIT_FORMATS and (digits[:2] == "20" or len(digits) == 8):
        return datetime.strptime(digits, _DIGIT_FORMATS[len(digits)])
    if len(digits) not in _TICKS_A_SECOND:
        raise ValueError(text)
    return datetime.fromtimestamp(number / _TICKS_A_SECOND[len(digits)], UTC)


_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?", re.ASCII)
_NUMBER = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
_NO_TIME = re.compile(
    r"|0|无|暂无|未知|不详|0000-00-00.*"
    # The calendar's first and last year, in which programs put a time that was never set.
    r"|(?:0001\D0?1\D0?1|9999\D12\D31)(?!\d).*"
    r"|.{0,20}(?:jan|nov|\b0?1/0?1)\D[\d ,:-]{0,13}\b0001\b.*",
    re.I,
)
_TIME_OF_DAY = re.compile(r"\d:\d|\d ?[ap]m|0000")


def parse_time(cell: Any, options: ReadOptions) -> datetime | None:
    """The moment in a cell, or None if it names none. Raises `InputError` if it is unclear."""
    if _NO_TIME.fullmatch(text := label_of(cell)):
        return None
    try:
        moment = datetime.fromisoformat(text) if _ISO.fullmatch(text) else _parse(text, options)
        return moment.replace(tzinfo=options.zone) if moment.utcoffset() is None else moment
    except InputError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise InputError(say("file.not_a_time", text=text[:LONGEST_TIME])) from None


# Zero, as Unix, Excel, SQL Server and Windows count time.
_ZEROS = [datetime(year, 1, 1, tzinfo=UTC) for year in (1970, 1900, 1753, 1601)]
_ZEROS += [_EXCEL_DAY_ZERO.replace(tzinfo=UTC)]
_ANY_ZONE = timedelta(hours=15)
# Tomorrow's paper is out tonight, and a site may state the wrong zone.
_FURTHEST_AHEAD = timedelta(days=2)


def doubt_about(moment: datetime | None, written: str = "") -> InputError | None:
    """Why no article can have been published then, if none can."""
    if moment and moment > datetime.now(UTC) + _FURTHEST_AHEAD:
        return InputError(say("file.future_time", text=written[:LONGEST_TIME]))
    if moment and any(abs(moment - zero) < _ANY_ZONE for zero in _ZEROS):
        return InputError(say("file.placeholder_time", text=written[:LONGEST_TIME]))
    return None


def is_date_alone(cell: Any, moment: datetime | None) -> bool:
    """Whether the cell that gave this moment names no time of day."""
    if moment is None or moment.time() != time():
        return False
    if isinstance(cell, date):  # A spreadsheet holds a date as its midnight.
        return True
    if _NUMBER.fullmatch(text := label_of(cell)):
        return len(text.partition(".")[0]) <= len("20210115")
    return not _TIME_OF_DAY.search(plain_time(text))


def date_order_shown_by(cells: Iterable[Any]) -> DateOrder | None:
    """The only order, if there is one, in which all the dates such as 15/01/2021 exist."""
    orders = set(get_args(DateOrder))
    for text in map(label_of, cells):
        if not _ISO.fullmatch(text):
            orders &= orders_fitting(text) or orders
    return orders.pop() if len(orders) == 1 else None


def _parse(text: str, options: ReadOptions) -> datetime:
    if is_rounded_time(text):
        raise IncompleteTime(text, say("file.rounded_time"))
    if _NUMBER.fullmatch(number := in_full(text)):
        return from_number(number)
    try:
        return from_words(text, options)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        if not (inner := time_inside(text)):
            raise
    return from_words(inner, options)
