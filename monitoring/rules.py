"""What a monitor alerts on, and when it may speak."""

from datetime import datetime, time, timedelta
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from phrases import say
from search.query.criteria import Name, Search
from search.query.word_lists import with_parts

_MINUTES_A_DAY = 24 * 60


class Alerts(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    new_stories: bool = Field(default=True, description="Alert on each new story.")
    only_negative: bool = Field(default=False, description="Only once a copy is negative.")
    only_sources: tuple[Name, ...] = Field(
        default=(), max_length=200, description="Only once one of these has published it."
    )
    surge: int | None = Field(
        default=None, ge=2, le=10**7, description="Alert when a story gains this many copies."
    )
    surge_minutes: int = Field(
        default=60, ge=1, le=_MINUTES_A_DAY, description="Within this much publication time."
    )
    volume: float | None = Field(
        default=None,
        ge=1.5,
        le=1000,
        description="Alert when an hour has this many times the usual matches for that hour.",
    )
    quiet_from: time | None = Field(default=None, description="Alerts wait from this time of day.")
    quiet_until: time | None = None
    spikes_break_quiet: bool = Field(default=False, description="A surge or volume does not wait.")
    digest_minutes: int = Field(
        default=0, ge=0, le=_MINUTES_A_DAY, description="Gather new stories this long. 0: do not."
    )

    @model_validator(mode="after")
    def _whole_quiet_hours(self) -> Self:
        ends = [each for each in (self.quiet_from, self.quiet_until) if each is not None]
        if len(set(ends)) == 1 or any(each.tzinfo for each in ends):
            raise ValueError(say("monitor_error.quiet_hours"))
        return self

    @property
    def watches_spikes(self) -> bool:
        return bool(self.surge or self.volume)

    def narrowed(self, search: Search) -> Search | None:
        """The part of a monitor's search whose new stories are told, if there is any."""
        changes: dict[str, tuple[str, ...]] = {}
        wanted = {
            "tone": ("negative",) * self.only_negative,
            "source": with_parts(self.only_sources),
        }
        for field, names in wanted.items():
            if names:
                within = getattr(search, field) or names
                changes[field] = tuple(sorted(set(names) & set(within)))
        is_empty = not self.new_stories or not all(changes.values())
        return None if is_empty else search.model_copy(update=changes)

    def is_quiet(self, now: datetime) -> bool:
        if self.quiet_from is None or self.quiet_until is None:
            return False
        after_start, before_end = now.time() >= self.quiet_from, now.time() < self.quiet_until
        overnight = self.quiet_from > self.quiet_until
        return (after_start or before_end) if overnight else (after_start and before_end)

    def last_digest(self, now: datetime) -> datetime:
        """Digests fall on multiples of their interval from midnight."""
        midnight = datetime.combine(now.date(), time.min, now.tzinfo)
        return now - (now - midnight) % timedelta(minutes=self.digest_minutes)
