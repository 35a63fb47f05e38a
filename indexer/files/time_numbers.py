"""Times written as one number: Unix times, Excel's days, and dates without punctuation."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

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
