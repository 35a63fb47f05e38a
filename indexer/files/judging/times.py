"""Which column tells when an article was published, and which when it was crawled."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from corpus.errors import InputError
from indexer.files.cells import is_number, words_in
from indexer.files.column_names import column_name
from indexer.files.judging.sample import Column, Finding, Sample
from indexer.files.options import ReadOptions
from indexer.files.times import is_date_alone, parse_time
from phrases import say

_TIME = re.compile(r"time|date|\b(?:ts|at|day|when)\b|pub|creat|updat|modif|时间|日期|发[布表]于")
_PUBLISHED = re.compile(r"pub|post|release|issue|creat|\bctime|发|评论|回答|创建|上传")
_CHANGED = re.compile(r"updat|modif|edit|last|更新|修改|编辑|最[后近新]")
_CRAWLED = re.compile(
    r"crawl|scrap|spider|fetch|collect|insert|\badd ts|last modify ts|采集|抓取|爬取|入库|获取"
)
_OTHER_TIME = re.compile(
    r"user|author|regist|birth|join|expir|export|duration|deadline|用户|注册|生日|导出|时长|截止"
)
_CLOCK = re.compile(r"\d+(?::\d\d)+")
_ZONED = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d:?\d\d|GMT|UTC)")
_YEARS = range(1995, 2050)
_MOST = 0.8
# Any order of dates and any crawl time will do for telling a time from what is none.
_ANY_CRAWL = datetime(2024, 12, 31, tzinfo=UTC)


def time_by_values(sample: Sample) -> Iterator[Finding]:
    if not sample.of("published_at") and (column := best_time(sample.free)):
        yield Finding.guess(column, "published_at")


def unusable_times(sample: Sample) -> Iterator[Finding]:
    """`time` may be a video's length, or have been rounded, while another column is sound."""
    named = sample.doubtable("published_at")
    if not named or named[0].share(_is_time) > 1 - _MOST:
        return
    other = next((each for each in named if each.share(_is_time) >= _MOST), None)
    if other and named[0].share(_CLOCK.fullmatch) > _MOST:
        return  # The date and the time of day, apart.
    if other := other or best_time(sample.free):
        note = say("file.not_the_time", column=column_name(named[0].name), other=other.name)
        yield Finding(other.name, "published_at", True, note)


def disagreeing_times(sample: Sample) -> Iterator[Finding]:
    """Crawlers often make a Unix time from a local clock as if that were UTC."""
    named = sample.doubtable("published_at")
    if not named or named[0].share(is_number) < _MOST:
        return
    first, *others = named
    for written in others:
        if written.share(is_number) < _MOST and (hours := _hours_between(first, written)):
            # With no zone beside it, the written time is no surer than the number.
            winner, loser = (written, first) if written.share(_ZONED.search) else (first, written)
            note = say(
                "file.times_disagree",
                column=column_name(loser.name),
                other=winner.name,
                hours=hours,
            )
            yield Finding(winner.name, "published_at", True, note)
            return


def fuller_times(sample: Sample) -> Iterator[Finding]:
    """A column of dates may stand beside one with the same dates and their times of day."""
    named = sample.doubtable("published_at")
    if not named or named[0].share(_has_clock) or named[0].share(_moment) < _MOST:
        return
    days, fuller = (
        named[0],
        best_time([each for each in named + sample.free if each.share(_has_clock)]),
    )
    if fuller and days.cells.keys() <= fuller.cells.keys():
        pairs = [(_moment(days.cells[row]), _moment(fuller.cells[row])) for row in _rows_of(days)]
        if all(
            day and time and timedelta() <= time - day < timedelta(days=1) for day, time in pairs
        ):
            yield Finding.guess(fuller, "published_at")


def crawl_column(sample: Sample) -> str | None:
    """The column that completes times such as 3小时前, if there are such."""
    if not any(each.share(_needs_crawl_time) for each in sample.of("published_at")[:1]):
        return None
    crawls = (each for each in sample.free if each.says(_CRAWLED))
    return next((each.name for each in crawls if each.share(_moment) == 1), None)


def best_time(columns: list[Column]) -> Column | None:
    times = [
        column
        for column in columns
        if not (column.says(_CRAWLED) or column.says(_OTHER_TIME))
        and (column.says(_TIME) or _are_bare_times(column))
        and column.share(_is_time) >= _MOST
    ]

    def merit(column: Column) -> tuple[bool, bool, bool, float]:
        is_written = column.share(is_number) < _MOST
        return not column.says(_CHANGED), column.says(_PUBLISHED), is_written, column.variety

    return max(times, key=merit, default=None)


def _are_bare_times(column: Column) -> bool:
    """A headline may hold a date, and a user's number looks like a Unix time."""
    if column.share(is_number) < _MOST:
        return (
            column.share(lambda text: words_in(text) <= (20 if _CLOCK.search(text) else 7)) >= _MOST
        )
    moments = [_moment(text) for text in column.texts if len(text) >= 10]
    if not column.is_nameless or len(moments) < len(column.texts):
        return False
    known = [moment for moment in moments if moment]
    return len(known) == len(moments) and max(known) - min(known) < timedelta(days=1000)


def _is_time(text: str) -> bool:
    moment = _moment(text, _ANY_CRAWL)
    return bool(moment and moment.year in _YEARS)


def _moment(text: str, crawled_at: datetime | None = None) -> datetime | None:
    for order in ("mdy", "ymd"):
        with suppress(InputError):
            return parse_time(text, ReadOptions(date_order=order, crawled_at=crawled_at))
    return None


def _has_clock(text: str) -> bool:
    moment = _moment(text)
    return bool(moment and not is_date_alone(text, moment) and "00:00:00" not in text)


def _rows_of(column: Column) -> list[int]:
    return list(column.cells)[: len(column.texts)]


def _needs_crawl_time(text: str) -> bool:
    return _is_time(text) and not _moment(text)


def _hours_between(one: Column, other: Column) -> int:
    """The whole hours by which nearly all rows differ, or 0."""
    rows = [row for row in _rows_of(one) if row in other.cells]
    pairs = ((_moment(one.cells[row]), _moment(other.cells[row])) for row in rows)
    gaps = Counter(round(abs(a - b) / timedelta(minutes=2)) for a, b in pairs if a and b)
    gap, times = gaps.most_common(1)[0] if gaps else (0, 0)
    hours, rest = divmod(gap, 30)
    is_a_zone = not rest and hours <= 14 and other.share(_CLOCK.search)
    return hours if is_a_zone and times >= _MOST * len(rows) else 0
