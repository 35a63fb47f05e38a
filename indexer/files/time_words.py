"""Times written with punctuation or words: 15/01/2021, 1月15日, 昨天 20:36, Jan 15, 2021.

They are first brought to one spelling: `2021年1月15日下午3点5分` to `2021-1-15 3:5 pm`.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from typing import get_args

from dateutil import parser

from corpus.errors import InputError
from corpus.text.folding import fold
from indexer.files.options import DateOrder, ReadOptions
from phrases import say

LONGEST_TIME = 200
_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0, "○": 0}
_NUMERAL = re.compile(f"[{''.join(_DIGITS)}十]+")
_CLOCK = r"(\d\d?:\d\d?(?::\d\d?)?)"

_STEPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # What pages print around a time.
        (r"^['\"=]+|\"$|^(?:发布|发表|编辑|更新)?(?:于|时间|日期):?", ""),
        (r"\s*(?:来自|来源|转赞人数|发布于|ip属地).*", ""),
        (r"\(?(?:星期|周)[一二三四五六日天]\)?|\(.*时间?\)|\([a-z ]+ time\)", " "),
        (r"北京时间(.*)", r"\1"),
        (r"刚刚|just now", "0秒前"),
        (r"半个?小时", "30分"),
        # Dates. First the English orders, as a server with a Chinese locale fills them in.
        (r"^[\s,]*(\d\d?)[ -](\d\d?) ?月[ ,-]*(\d{4})(?![\d:])", r"\3-\2-\1"),
        (r"^[\s,]*(\d\d?) ?月 ?(\d\d?)日?[ ,]+(\d{4})(?![\d:])", r"\3-\1-\2"),
        (r"^\s*(\d\d?)月 (\d\d?) ([\d:]+ \S+) (\d{4})$", r"\4-\1-\2 \3"),
        (r"^\s*(\d\d)\s*年(?=\s*\d+\s*月)", r"20\1年"),
        (r"(\d+)\s*年\s*(?=\d+\s*月\s*\d)", r"\1-"),
        (r"(\d+)\s*月\s*(\d+)\s*[日号]?", r"\1-\2 "),
        (r"^\s*(\d{1,4})\s?[/.]\s?(\d\d?)\s?[/.]\s?(\d)", r"\1-\2-\3"),
        (r"^(\d{1,4})[ _](\d\d?)[ _](\d+)(?![\d:])", r"\1-\2-\3"),
        (r"^(\d\d?)/(\d\d?)(?!\d)", r"\1-\2"),
        (r"^(\d{4})(\d\d)(\d\d)(?=[ t])", r"\1-\2-\3"),
        (r"^(\d{4}-\d\d-\d\d)(?=\d\d?:)", r"\1 "),
        # Clocks.
        (r"^(\d{4}-\d\d-\d\d)[ _](\d\d)([.-])(\d\d)\3(\d\d)$", r"\1 \2:\4:\5"),  # As in file names.
        (r"(\d)\s*[点时]半", r"\1:30"),
        (r"(\d)\s*[点时]\s*(\d+)分\s*(\d+)秒?", r"\1:\2:\3"),
        (r"(\d)\s*[点时]\s*(\d+)分?", r"\1:\2"),
        (r"(\d)\s*[点时]整?", r"\1:00"),
        (r"晚上\s*12:00(?::00)?(?![\d:])", " 24:00"),
        (r"(?:凌晨|上午|早上|早晨)\s*" + _CLOCK, r" \1 am"),
        (r"中午\s*(?=1[01]:)", " "),
        (r"(?:中午|下午|傍晚|晚上)\s*" + _CLOCK, r" \1 pm"),
        (r"(?<![\d:])((?:1[3-9]|2\d):[\d:]+) pm", r"\1"),
        # dateutil reads GMT+8 the POSIX way, as eight hours west.
        (r"\(?(?:gmt|utc)\s*([+-][\d:]+)\)?", r" \1"),
    )
]


_WHOLE_DAY = r"(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d? ?[日号]?"
_DAY = rf"(?:{_WHOLE_DAY}|\d\d?月\d\d?日|\d\d-\d\d|[今昨前]天)"
_HOUR = r"(?:星期. ?)?(?:[上下]午)? ?\d\d?[:：时]\d\d(?:[:：分]\d\d秒?|分)?"
_INSIDE = re.compile(
    rf"(?<![\d-])(?>{_DAY}(?:\s*{_HOUR})?|\d+ ?(?:秒|分钟|小时|天)前)"
    # What follows must not be more of the time, such as a zone that we do not know.
    r"(?![\d:-]|\s*(?:[+-]\d|[A-Za-z]{1,5}\s*$|\d+[:：点时]|[上中下]午|[早晚]上|凌晨))"
)
_PUBLISHED = re.compile(r"(?:发布|发表|发稿)(?:于|时间|日期)?[:：]?\s*$")
_PERIOD = re.compile(r"[\d日] ?[至到~] ?\d")
_LONGEST_PAGE_TEXT = 150


def time_inside(text: str) -> str | None:
    """The one time in a page's byline, such as `来源：云溪网 | 2021年1月15日 20:36 浏览：128`."""
    if len(text) > _LONGEST_PAGE_TEXT or "。" in text:
        return None
    found = list(_INSIDE.finditer(text))
    named = [each for each in found if _PUBLISHED.search(text[: each.start()])]
    times = {each[0] for each in named or found}
    return times.pop() if len(times) == 1 and not _PERIOD.search(text) else None


def plain_time(text: str) -> str:
    # A page's line breaks and indents may stand between the date and the clock.
    in_one_line = " ".join(text.split(maxsplit=LONGEST_TIME))[:LONGEST_TIME]
    return respelled(fold(unicodedata.normalize("NFKC", in_one_line)))


def respelled(folded: str) -> str:
    text = _NUMERAL.sub(_in_figures, folded)
    for pattern, replacement in _STEPS:
        text = pattern.sub(replacement, text)
    return text.strip()


def _in_figures(numeral: re.Match[str]) -> str:
    if numeral.string[: numeral.start()].endswith(("星期", "周")):
        return numeral[0]
    tens, ten, ones = numeral[0].partition("十")
    if ten:
        return str(10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0))
    return "".join(str(_DIGITS[digit]) for digit in numeral[0])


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
        super().__init__(say("file.incomplete_time", text=written, advice=advice))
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
        raise InputError(say("file.ambiguous_date", text=text, choices=choices))
    if not readings:
        raise ValueError(text)
    return readings.popitem()[1]


def _crawled_at(text: str, options: ReadOptions) -> datetime:
    if options.crawled_at is None:
        raise IncompleteTime(text, say("file.give_crawl_time"))
    crawled = options.crawled_at
    return crawled.astimezone(options.zone) if crawled.tzinfo else crawled


def _latest(month: int, day: int, text: str, options: ReadOptions) -> date:
    """The last such day up to the crawl."""
    date(2000, month, day)  # No crawl date would mend 13-45.
    crawled = _crawled_at(text, options).date()
    return date(crawled.year - ((month, day) > (crawled.month, crawled.day)), month, day)


def _on(day: date, clock: str, options: ReadOptions) -> datetime:
    midnight = datetime.combine(day, time())
    if not (clock := clock.strip(" ,_").removeprefix("t").strip()):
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
