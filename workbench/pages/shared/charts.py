"""The geometry of the charts, which templates draw as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from corpus.tone import Tone
from search.analysis.span import TICK
from search.analysis.timeline import Interval, Period, Timeline, end_of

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


@dataclass(frozen=True)
class Layer:
    """One tone's stretch of a bar, in percent of the chart."""

    tone: Tone
    start: float
    length: float


def layers(tones: Mapping[Tone, int], length: float = 100) -> list[Layer]:
    total, start, stacked = sum(tones.values()), 0.0, []
    for tone, articles in tones.items():
        if articles:
            share = length * articles / total
            stacked.append(Layer(tone, round(start, 2), round(share, 2)))
            start += share
    return stacked


def columns(periods: Sequence[Period], peak: int = 0) -> list[Column]:
    """A few periods stand in the middle, rather than swell to fill the chart.

    Charts that are given one `peak` share their scale.
    """
    peak = peak or max((period.articles for period in periods), default=0)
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


def before(timeline: Timeline) -> str:
    """The `until` that finds the strays before the chart."""
    return (timeline.periods[0].start - TICK).isoformat(timespec="milliseconds")


def after(timeline: Timeline) -> str:
    """The `since` that finds the strays after the chart."""
    last = end_of(timeline.periods[-1].start, timeline.interval)
    return (last + TICK).isoformat(timespec="minutes")
