"""Articles and stories over time, in the calendar of the configured zone."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Literal

import numpy as np
from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, Field

from corpus.document import UNDATED
from corpus.reprints.fingerprints import greedy_keepers, packed
from engine.connection import Json
from search.analysis.span import TICK, dated, millis_of, moment_at, span_of
from search.analysis.tones import ToneCounts, by_tone, tone_counts
from search.paging.counting import leading_values
from search.paging.pager import FOLDED_FIELD
from search.paging.ranking import Ranking
from search.query.criteria import Dedup
from search.query.filters import DATE_ONLY, TIMED

Interval = Literal["hour", "day", "month", "year"]

LONGEST_SPAN: dict[Interval, timedelta] = {
    "hour": timedelta(days=3),
    "day": timedelta(days=120),
    "month": timedelta(days=3660),
    "year": timedelta.max,
}
_LENGTH = {
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_MIDNIGHT = relativedelta(hour=0, minute=0, second=0, microsecond=0)
_TO_START = {
    "hour": relativedelta(minute=0, second=0, microsecond=0),
    "day": _MIDNIGHT,
    "month": _MIDNIGHT + relativedelta(day=1),
    "year": _MIDNIGHT + relativedelta(month=1, day=1),
}


def interval_for(length: timedelta) -> Interval:
    """The finest that leaves few enough periods to draw."""
    return next(name for name, longest in LONGEST_SPAN.items() if length <= longest)


def end_of(start: datetime, interval: Interval) -> datetime:
    following: datetime = start + _LENGTH[interval]
    return following - TICK


def whole_periods(
    first: datetime, last: datetime, interval: Interval, zone: tzinfo | None
) -> dict[str, int]:
    """Bounds for `dated`, from the start of the first's period to the end of the last's."""
    start, end = (moment.astimezone(zone) + _TO_START[interval] for moment in (first, last))
    return {"gte": millis_of(start), "lt": millis_of(end + _LENGTH[interval])}


def spelled(bound: datetime, edge: datetime, interval: Interval) -> str:
    """A plain date, unless the search or the interval cuts the day."""
    return (bound.date() if bound == edge and interval != "hour" else bound).isoformat()


_FIRST_YEAR = 1970


class Period(BaseModel):
    start: datetime
    since: str = Field(description="With `until` and `timed`, narrows the search to this period.")
    until: str
    timed: bool = Field(default=False, description="True for an hour in which dates alone stand.")
    articles: int
    stories: int = Field(
        description="What is left after folding. Counted to about 1% where there are thousands."
    )
    tones: ToneCounts | None = Field(default=None, description="Null until an upgrade has ended.")


class Timeline(BaseModel):
    interval: Interval
    periods: list[Period]
    undated: int = Field(description="Matches that have no time, and so are in no period.")
    untimed: int = Field(default=0, description="By the hour: matches that have only a date.")
    earlier: int = Field(default=0, description="Stray matches long before the first period.")
    later: int = Field(default=0, description="Stray matches long after the last period.")


def timeline(
    ranking: Ranking, dedup: Dedup = "story", hourly: bool = True, over: Sequence[datetime] = ()
) -> Timeline:
    """From the first match to the last, or over the whole period that a recent search names.

    Timelines that are given the same `hourly` and `over` have the same periods.
    """
    span = span_of(ranking)
    moments = [*over] or [each for each in (span.first, span.last) if each]
    since, until = ranking.search.period(ranking.now)
    if since and timedelta() < (until or ranking.now) - since <= LONGEST_SPAN["day"]:
        moments += worth_drawing([since, until or ranking.now], ranking.now)
    if not moments:
        return Timeline(interval="day", periods=[], undated=span.undated)

    first, last = min(moments), max(moments)
    interval = interval_for(last - first)
    if interval == "hour" and not (hourly and span.hourly):
        interval = "day"
    bounds = {"min": millis_of(first), "max": millis_of(last)}
    histogram = {
        "field": "published_at",
        "calendar_interval": interval,
        "time_zone": str(ranking.now.tzinfo),
        "min_doc_count": 0,
        "extended_bounds": bounds,
    }
    ends = (
        whole_periods(first, last, interval, ranking.now.tzinfo) if over or span.has_strays else {}
    )
    untimed = (
        _dates_alone(ranking, histogram, ends) if interval == "hour" and span.date_only else {}
    )
    charted = {"bool": {"filter": [dated(**ends), *([TIMED] if untimed else [])]}}
    groups = {"groups": {"cardinality": {"field": FOLDED_FIELD[dedup]}}, "tones": by_tone(ranking)}
    answer = ranking.aggregate(
        {
            "within": {
                "filter": charted,
                "aggs": {"periods": {"date_histogram": histogram, "aggs": groups}},
            },
            "earlier": {"filter": dated(lt=ends["gte"]) if ends else {"match_none": {}}},
            "later": {"filter": dated(gte=ends["lt"]) if ends else {"match_none": {}}},
        }
    )
    buckets = answer["within"]["periods"]["buckets"]
    folded = _folded(ranking.changed(timed=True) if untimed else ranking, buckets, dedup, ends)
    periods = []
    for bucket, results in zip(buckets, folded, strict=True):
        start = moment_at(bucket["key"]).astimezone(ranking.now.tzinfo)
        end = end_of(start, interval)
        tones = {tone: each["doc_count"] for tone, each in bucket["tones"]["buckets"].items()}
        periods.append(
            Period(
                start=start,
                since=spelled(max(start, since or start), start, interval),
                until=spelled(min(end, until or end), end, interval),
                timed=ranking.search.timed or bucket["key"] in untimed,
                articles=bucket["doc_count"],
                stories=results,
                tones=tone_counts(ranking, tones),
            )
        )
    return Timeline(
        interval=interval,
        periods=periods,
        undated=span.undated,
        untimed=sum(untimed.values()),
        earlier=answer["earlier"]["doc_count"],
        later=answer["later"]["doc_count"],
    )


def worth_drawing(ends: Iterable[datetime | None], now: datetime) -> list[datetime]:
    """Of a period's ends. One in the year 1 or 9999 only says that there is none."""
    return [each for each in ends if each and _FIRST_YEAR <= each.year <= now.year + 1]


def _dates_alone(ranking: Ranking, histogram: Json, ends: dict[str, int]) -> dict[int, int]:
    """The periods in which articles with only a date stand, and how many each has."""
    answer = ranking.aggregate({"all": {"date_histogram": histogram}}, [dated(**ends), DATE_ONLY])
    return {
        each["key"]: each["doc_count"] for each in answer["all"]["buckets"] if each["doc_count"]
    }


def _folded(ranking: Ranking, buckets: list[Json], dedup: Dedup, ends: dict[str, int]) -> list[int]:
    """How many results a search narrowed to each period would give."""
    if dedup == "off":
        return [bucket["doc_count"] for bucket in buckets]
    if dedup != "simhash":
        return [min(bucket["groups"]["value"], bucket["doc_count"]) for bucket in buckets]
    simhashes = packed(leading_values(ranking, "simhash"))
    edges = [*(bucket["key"] for bucket in buckets), ends.get("lt", UNDATED)]
    times = np.negative(leading_values(ranking, "newest"))
    places = np.searchsorted(edges, times, side="right") - 1
    return [
        len(np.unique(greedy_keepers(simhashes[places == place], ranking.search.max_distance)))
        for place in range(len(buckets))
    ]
