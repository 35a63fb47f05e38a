"""The calendar's hours, days, months and years, into which a timeline is cut."""

from datetime import datetime, timedelta, tzinfo
from typing import Literal

from dateutil.relativedelta import relativedelta

from search.analysis.span import TICK, millis_of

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
