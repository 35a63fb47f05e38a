"""An article that has a date and no time of day. Its `published_at` is that day's midnight."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

DEFAULT_ZONE = ZoneInfo("Asia/Shanghai")

_REST_OF_THE_DAY = timedelta(days=1, milliseconds=-1)
_EASTERNMOST_OFFSET = timedelta(hours=13)


def latest_possible(moment: datetime, date_only: bool) -> datetime:
    """For the order of publication: a date alone comes after the timed articles of its day."""
    return moment + _REST_OF_THE_DAY if date_only else moment


def as_known(moment: datetime, date_only: bool, zone: tzinfo) -> date | datetime:
    """What to show. A date is the one that was written, in whichever zone it was read."""
    if date_only:
        return (moment.astimezone(UTC) + _EASTERNMOST_OFFSET).date()
    return moment.astimezone(zone)


def day_of(moment: datetime, date_only: bool, zone: tzinfo) -> date:
    known = as_known(moment, date_only, zone)
    return known.date() if isinstance(known, datetime) else known


def spelled(known: date | datetime) -> str:
    return f"{known:%Y-%m-%d %H:%M}" if isinstance(known, datetime) else known.isoformat()
