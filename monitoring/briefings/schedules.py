"""When a monitor's briefings are made without anybody asking."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable
from engine.records import Records
from engine.store import Store
from monitoring.briefings.periods import BriefingPeriod
from phrases import Language, say
from search.analysis.span import TICK
from search.service import Service

Every = Literal["daily", "weekly"]

_LENGTH: dict[Every, timedelta] = {"daily": timedelta(days=1), "weekly": timedelta(days=7)}


class Timing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    at: time = Field(default=time(8), description="A period ends at this time of day.")
    weekday: int = Field(default=1, ge=1, le=7, description="For a weekly one. 1 is Monday.")
    language: Language = "zh"

    @field_validator("at")
    @classmethod
    def _on_the_clock(cls, at: time) -> time:
        if at.tzinfo or at.second or at.microsecond:
            raise ValueError(say("briefing_error.time"))
        return at


class Schedule(Editable):
    KIND = "schedules"

    monitor_id: str
    every: Every
    timing: Timing
    made_until: datetime = Field(description="Periods that end after this are still to be made.")

    def editable(self) -> Json:
        return self.timing.model_dump(mode="json", include=set(unscheduled(self.every)))

    def next_end(self, after: datetime) -> datetime:
        """By the clock in the zone of `after`, also where that is put forward or back."""
        end = datetime.combine(after.date(), self.timing.at, after.tzinfo)
        if self.every == "weekly":
            end += timedelta(days=self.timing.weekday - end.isoweekday())
        return end if end > after else end + _LENGTH[self.every]

    def next_due(self, zone: tzinfo | None) -> datetime:
        return self.next_end(self.made_until.astimezone(zone))

    def due(self, now: datetime) -> Iterator[BriefingPeriod]:
        """The periods that have ended and have no briefing yet, oldest first."""
        end, length = self.next_due(now.tzinfo), _LENGTH[self.every]
        while end <= now:
            yield BriefingPeriod(first=end - length, last=end - TICK)
            end += length


def unscheduled(every: Every) -> Json:
    """The editable fields of a schedule that is turned off."""
    return dict.fromkeys(["weekday"] * (every == "weekly") + ["at", "language"])


def set_schedule(
    service: Service,
    monitor_id: str,
    every: Every,
    timing: Timing,
    now: datetime | None = None,
    as_read: AsRead = UNREAD,
) -> Schedule:
    """A monitor has one of each kind at most. A new time counts from now on."""
    new = Schedule(
        id=f"{monitor_id}-{every}",
        monitor_id=monitor_id,
        every=every,
        timing=timing,
        made_until=now or datetime.now(service.zone).replace(microsecond=0),
    )

    def changed(old: Schedule) -> Schedule:
        if old is new:
            as_read.check(unscheduled(every), new.editable())
        else:
            as_read.check(old.editable(), new.editable(), old.version)
        is_same_time = old.next_end(new.made_until) == new.next_end(new.made_until)
        return old.model_copy(update={"timing": timing}) if is_same_time else new

    return Records(service.store, Schedule).update(new.id, changed, new) or new


def remove_schedule(store: Store, monitor_id: str, every: Every) -> None:
    Records(store, Schedule).remove(f"{monitor_id}-{every}")


def schedules_of(store: Store, monitor_id: str | None = None) -> list[Schedule]:
    """A monitor's, or everybody's."""
    query = {"term": {"monitor_id": monitor_id}} if monitor_id else None
    return list(Records(store, Schedule).find(query, ["id"]))


def is_any_due(store: Store, now: datetime) -> bool:
    return any(each.next_due(now.tzinfo) <= now for each in schedules_of(store))


def note_made(store: Store, schedule: Schedule, period: BriefingPeriod) -> None:
    def advanced(stored: Schedule) -> Schedule:
        return stored.model_copy(update={"made_until": max(stored.made_until, period.end)})

    Records(store, Schedule).update(schedule.id, advanced)
