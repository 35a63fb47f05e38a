"""The period of a briefing, fixed so that its links mean the same tomorrow."""

from datetime import datetime, time, timedelta
from typing import Self

from pydantic import BaseModel

from corpus.errors import InputError
from phrases import say
from search.analysis.span import TICK
from search.query.criteria import Search

_YEARS = range(1900, 2201)
_DEFAULT_LENGTH = timedelta(days=1)


class BriefingPeriod(BaseModel):
    """Both moments belong to it."""

    first: datetime
    last: datetime

    @classmethod
    def stated(cls, since: str, until: str, now: datetime) -> Self:
        """It ends now and is a day long, unless they say otherwise."""
        first, last = Search(since=since, until=until.strip() or now.isoformat()).period(now)
        last = last or now
        if last.year not in _YEARS or (first and first.year not in _YEARS):
            raise InputError(say("briefing_error.period"))
        last = last.astimezone(now.tzinfo)
        first = first or _to_the_second(last + TICK) - _DEFAULT_LENGTH
        return cls(first=first.astimezone(now.tzinfo), last=last)

    @property
    def end(self) -> datetime:
        """As people say it: a period up to 07:59:59.999 ends at 08:00."""
        return _to_the_second(self.last + TICK)

    @property
    def is_whole_days(self) -> bool:
        return self.first.time() == (self.last + TICK).time() == time.min

    def before(self) -> "BriefingPeriod":
        """The one of the same length that ends where this begins."""
        length = max(self.end - self.first, TICK)
        return BriefingPeriod(first=self.first - length, last=self.first - TICK)

    def bounds(self) -> dict[str, str]:
        """As a search takes them."""
        first, last = self.first, self.last
        ends = (first.date(), last.date()) if self.is_whole_days else (first, last)
        return {"since": ends[0].isoformat(), "until": ends[1].isoformat()}


def _to_the_second(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)
