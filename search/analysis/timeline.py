"""Articles and stories over time, in the calendar of the configured zone."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

import numpy as np
from pydantic import BaseModel, Field

from corpus.document import UNDATED
from corpus.hamming import greedy_keepers, packed
from engine.connection import Json
from search.analysis.intervals import (
    LONGEST_SPAN,
    Interval,
    end_of,
    interval_for,
    spelled,
    whole_periods,
)
from search.analysis.span import dated, millis_of, moment_at, span_of
from search.analysis.tones import BY_TONE, ToneCounts, tone_counts
from search.paging.counting import leading_values
from search.paging.pager import FOLDED_FIELD
from search.paging.ranking import Ranking
from search.query.criteria import Dedup

_FIRST_YEAR = 1970


class Period(BaseModel):
    start: datetime
    since: str = Field(description="With `until`, narrows the search to this period.")
    until: str
    articles: int
    stories: int = Field(
        description="What is left after folding. Counted to about 1% where there are thousands."
    )
    tones: ToneCounts | None = Field(default=None, description="Null until an upgrade has ended.")


class Timeline(BaseModel):
    interval: Interval
    periods: list[Period]
    undated: int = Field(description="Matches that have no time, and so are in no period.")
    earlier: int = Field(default=0, description="Stray matches long before the first period.")
    later: int = Field(default=0, description="Stray matches long after the last period.")


def timeline(
    ranking: Ranking, dedup: Dedup = "story", hourly: bool = True, over: Sequence[datetime] = ()
) -> Timeline:
    """From the first match to the last, or over the whole period that a recent search names.

    Timelines that are given the same moments as `over` have the same periods.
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
    if interval == "hour" and not hourly:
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
    groups = {"groups": {"cardinality": {"field": FOLDED_FIELD[dedup]}}, "tones": BY_TONE}
    answer = ranking.aggregate(
        {
            "within": {
                "filter": dated(**ends),
                "aggs": {"periods": {"date_histogram": histogram, "aggs": groups}},
            },
            "earlier": {"filter": dated(lt=ends["gte"]) if ends else {"match_none": {}}},
            "later": {"filter": dated(gte=ends["lt"]) if ends else {"match_none": {}}},
        }
    )
    buckets = answer["within"]["periods"]["buckets"]
    periods = []
    for bucket, results in zip(buckets, _folded(ranking, buckets, dedup, ends), strict=True):
        start = moment_at(bucket["key"]).astimezone(ranking.now.tzinfo)
        end = end_of(start, interval)
        tones = {each["key"]: each["doc_count"] for each in bucket["tones"]["buckets"]}
        periods.append(
            Period(
                start=start,
                since=spelled(max(start, since or start), start, interval),
                until=spelled(min(end, until or end), end, interval),
                articles=bucket["doc_count"],
                stories=results,
                tones=tone_counts(ranking, tones),
            )
        )
    return Timeline(
        interval=interval,
        periods=periods,
        undated=span.undated,
        earlier=answer["earlier"]["doc_count"],
        later=answer["later"]["doc_count"],
    )


def worth_drawing(ends: Iterable[datetime | None], now: datetime) -> list[datetime]:
    """Of a period's ends. One in the year 1 or 9999 only says that there is none."""
    return [each for each in ends if each and _FIRST_YEAR <= each.year <= now.year + 1]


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
