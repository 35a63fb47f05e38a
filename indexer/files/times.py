"""Times as people and crawlers write them. One that could mean two things is never guessed."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any, get_args

from corpus.errors import InputError
from indexer.files.cells import label_of
from indexer.files.messages import say
from indexer.files.options import DateOrder, ReadOptions
from indexer.files.time_numbers import from_number, in_full, is_rounded_time
from indexer.files.time_spelling import LONGEST_TIME, plain_time, time_inside
from indexer.files.time_words import IncompleteTime, from_words, orders_fitting

_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?", re.ASCII)
_NUMBER = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
_NO_TIME = re.compile(r"|0|无|暂无|未知|不详|0000-00-00.*")
_TIME_OF_DAY = re.compile(r"\d:\d|\d ?[ap]m|0000")


def parse_time(cell: Any, options: ReadOptions) -> datetime | None:
    """The moment in a cell, or None if it names none. Raises `InputError` if it is unclear."""
    text = label_of(cell)
    try:
        moment = datetime.fromisoformat(text) if _ISO.fullmatch(text) else _parse(text, options)
        if moment and moment.utcoffset() is None:
            return moment.replace(tzinfo=options.zone)
        return moment
    except InputError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise InputError(say("not_a_time", text=text[:LONGEST_TIME])) from None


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


def _parse(text: str, options: ReadOptions) -> datetime | None:
    if _NO_TIME.fullmatch(text):
        return None
    if is_rounded_time(text):
        raise IncompleteTime(text, say("rounded_time"))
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
