"""Articles and stories over time, in the calendar of the configured zone."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, Field

from search.paging.ranking import Ranking

Interval = Literal["hour", "day", "month", "year"]

_LONGEST_SPAN: dict[Interval, timedelta] = {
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
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(milliseconds=1)


class Period(BaseModel):
    start: datetime
    since: str = Field(description="With `until`, narrows the search to this period.")
    until: str
    articles: int
    stories: int = Field(description="Counted to about 1% where there are thousands.")


class Timeline(BaseModel):
    interval: Interval
    periods: list[Period]
    undated: int = Field(description="Matches that have no time, and so are in no period.")


def timeline(ranking: Ranking) -> Timeline:
    """From the first match to the last, or over the whole period that a recent search names."""
    span = ranking.aggregate(
        {
            "times": {"stats": {"field": "published_at"}},
            "undated": {"missing": {"field": "published_at"}},
        }
    )
    moments = [_moment(span["times"][end]) for end in ("min", "max") if span["times"]["count"]]
    since, until = ranking.search.period(ranking.now)
    if since and timedelta() < (until or ranking.now) - since <= _LONGEST_SPAN["day"]:
        moments += [since, until or ranking.now]
    if not moments:
        return Timeline(interval="day", periods=[], undated=span["undated"]["doc_count"])

    first, last = min(moments), max(moments)
    interval = next(name for name, longest in _LONGEST_SPAN.items() if last - first <= longest)
    histogram = {
        "field": "published_at",
        "calendar_interval": interval,
        "time_zone": str(ranking.now.tzinfo),
        "min_doc_count": 0,
        "extended_bounds": {"min": (first - _EPOCH) // _TICK, "max": (last - _EPOCH) // _TICK},
    }
    stories = {"stories": {"cardinality": {"field": "story"}}}
    answer = ranking.aggregate({"periods": {"date_histogram": histogram, "aggs": stories}})
    periods = []
    for bucket in answer["periods"]["buckets"]:
        start = _moment(bucket["key"]).astimezone(ranking.now.tzinfo)
        end = start + _LENGTH[interval] - _TICK
        periods.append(
            Period(
                start=start,
                since=_spelled(max(start, since or start), start, interval),
                until=_spelled(min(end, until or end), end, interval),
                articles=bucket["doc_count"],
                stories=min(bucket["stories"]["value"], bucket["doc_count"]),
            )
        )
    return Timeline(interval=interval, periods=periods, undated=span["undated"]["doc_count"])


def _moment(millis: float) -> datetime:
    return _EPOCH + millis * _TICK


def _spelled(bound: datetime, edge: datetime, interval: Interval) -> str:
    """A plain date, unless the search or the interval cuts the day."""
    return (bound.date() if bound == edge and interval != "hour" else bound).isoformat()
