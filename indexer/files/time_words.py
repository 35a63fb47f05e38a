"""Times written with punctuation or words: 15/01/2021, 1月15日, 昨天 20:36, Jan 15, 2021."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from typing import get_args

from dateutil import parser

from corpus.errors import InputError
from indexer.files.messages import say
from indexer.files.options import DateOrder, ReadOptions
from indexer.files.time_spelling import plain_time

_YEAR_FIRST = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?!\d)(.*)")
_YEAR_UNCLEAR = re.compile(r"(\d\d?)-(\d\d?)-(\d{4}|\d\d?)(?![\d:])(.*)")
_NO_YEAR = re.compile(r"(\d\d?)-(\d\d?)(?![\d-])(.*)")
_AGO = re.compile(r"(\d+) ?个?(秒|分|小时|天|周|星期|sec|min|hour|day|week)\w*?(?:前| ago)")
_UNITS = {"秒": 1, "分": 60, "小时": 3600, "天": 86400, "周": 604800, "星期": 604800}
_UNITS |= {"sec": 1, "min": 60, "hour": 3600, "day": 86400, "week": 604800}
_DAYS_BACK = {"今天": 0, "今日": 0, "today": 0, "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2}
_NAMED_DAY = re.compile(f"({'|'.join(_DAYS_BACK)})(.*)")
_TOO_VAGUE = re.compile(r"\d+ ?个?(?:月|年|months?|years?)(?:前| ago)|\d\d?:\d\d(?::\d\d)?")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "CET": 1}
_ZONE_HOURS |= {"CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}


class IncompleteTime(InputError):
    """The time makes sense only to someone who knows when it was read, as 昨天 does."""

    def __init__(self, written: str, advice: str = "") -> None:
        super().__init__(say("incomplete_time", text=written, advice=advice))
        self.written = written


def from_words(text: str, options: ReadOptions) -> datetime:
    plain = plain_time(text)
    if match := _YEAR_FIRST.match(plain):
        return _on(date(*map(int, match.groups()[:3])), match[4], options)
    if match := _YEAR_UNCLEAR.match(plain):
        return _on(_settled(_readings(*match.groups()[:3]), text, options), match[4], options)
    if match := _NO_YEAR.match(plain):
        month, day = int(match[1]), int(match[2])
        if options.date_order == "dmy" and "月" not in text:
            month, day = day, month
        return _on(_latest(month, day, text, options), match[3], options)
    if match := _NAMED_DAY.match(plain):
        back = timedelta(days=_DAYS_BACK[match[1]])
        return _on(_crawled_at(text, options).date() - back, match[2], options)
    if match := _AGO.match(plain):
        return _crawled_at(text, options) - timedelta(seconds=int(match[1]) * _UNITS[match[2]])
    if _TOO_VAGUE.fullmatch(plain):
        raise IncompleteTime(text)
    return _in_english(plain, text, options)


def orders_fitting(text: str) -> set[DateOrder]:
    """Those in which a date such as 15/01/2021 exists. Empty for any other time."""
    match = _YEAR_UNCLEAR.match(plain_time(text))
    return set(_readings(*match.groups()[:3])) if match else set()


def _readings(first: str, second: str, third: str) -> dict[DateOrder, date]:
    readings = {}
    for order in get_args(DateOrder):
        parts = dict(zip(order, (first, second, third), strict=True))
        year = "%Y" if len(parts["y"]) == 4 else "%y"
        with suppress(ValueError):
            spelled = "{y} {m} {d}".format_map(parts)
            readings[order] = datetime.strptime(spelled, f"{year} %m %d").date()
    return readings


def _settled(readings: dict[DateOrder, date], text: str, options: ReadOptions) -> date:
    if options.date_order in readings:
        return readings[options.date_order]
    if len(set(readings.values())) > 1:
        choices = " or ".join(f"--date-order {order} for {day}" for order, day in readings.items())
        raise InputError(say("ambiguous_date", text=text, choices=choices))
    if not readings:
        raise ValueError(text)
    return readings.popitem()[1]


def _crawled_at(text: str, options: ReadOptions) -> datetime:
    if options.crawled_at is None:
        raise IncompleteTime(text, say("give_crawl_time"))
    crawled = options.crawled_at
    return crawled.astimezone(options.zone) if crawled.tzinfo else crawled


def _latest(month: int, day: int, text: str, options: ReadOptions) -> date:
    """The last such day up to the crawl."""
    date(2000, month, day)  # No crawl date would mend 13-45.
    crawled = _crawled_at(text, options).date()
    return date(crawled.year - ((month, day) > (crawled.month, crawled.day)), month, day)


def _on(day: date, clock: str, options: ReadOptions) -> datetime:
    midnight = datetime.combine(day, time())
    if not (clock := clock.strip(" ,t_")):
        return midnight
    if clock in ("24:00", "24:00:00"):
        return midnight + timedelta(days=1)
    return _by_dateutil(f"{day} {clock}", midnight, options.zone)


def _in_english(plain: str, text: str, options: ReadOptions) -> datetime:
    if not _MONTH_NAME.search(plain):  # dateutil would guess the order of bare numbers.
        raise ValueError(text)
    # dateutil fills gaps from a default, so two defaults show which parts are missing.
    one, other = (
        _by_dateutil(plain, default, options.zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if (one.month, one.day) != (other.month, other.day):
        raise IncompleteTime(text)
    if one.year != other.year:
        return datetime.combine(_latest(one.month, one.day, text, options), one.timetz())
    return one


def _by_dateutil(plain: str, default: datetime, zone: tzinfo) -> datetime:
    def zone_named(name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None or name is None:
            return offset
        if name == "CST":  # China's, or Chicago's where that is the user's zone.
            return zone if zone.tzname(datetime(2000, 1, 1)) == name else 8 * 3600
        if name not in _ZONE_HOURS:
            raise ValueError(name)
        return _ZONE_HOURS[name] * 3600

    moment: datetime = parser.parse(plain.upper(), default=default, tzinfos=zone_named)
    return moment
