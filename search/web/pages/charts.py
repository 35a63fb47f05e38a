"""The geometry of the charts, which templates draw as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from search.analysis.timeline import Interval, Period

_LABELS: dict[Interval, str] = {
    "hour": "%m-%d %H:00",
    "day": "%Y-%m-%d",
    "month": "%Y-%m",
    "year": "%Y",
}
_FEWEST_SLOTS = 8
_LEAST_VISIBLE = 2.5


@dataclass(frozen=True)
class Column:
    """One period, in percent of the chart's width and height."""

    period: Period
    left: float
    width: float
    articles: float
    stories: float


def columns(periods: Sequence[Period]) -> list[Column]:
    """A few periods stand in the middle, rather than swell to fill the chart."""
    peak = max((period.articles for period in periods), default=0)
    width = 100 / max(len(periods), _FEWEST_SLOTS)
    margin = (100 - width * len(periods)) / 2
    return [
        Column(
            period,
            round(margin + place * width, 3),
            round(width, 3),
            percent(period.articles, peak),
            percent(period.stories, peak),
        )
        for place, period in enumerate(periods)
    ]


def percent(part: int, whole: int) -> float:
    """One article beside a thousand still shows."""
    return round(max(100 * part / whole, _LEAST_VISIBLE), 1) if part else 0


def label(start: datetime, interval: Interval) -> str:
    return start.strftime(_LABELS[interval])
