"""How a source is doing, and when that is worth an alert. No I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from indexer.valid_text import valid_text
from phrases import edited
from phrases.fields import Said

FAILURES_FOR_AN_ALERT = 3
_MOST_HALVINGS = 4
_HOURS_KEPT = 200
_RECENT = 5
_NOTES_KEPT = 5
_MAX_MESSAGE_CHARS = 1_000
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_SHORTEST_SILENCE = timedelta(hours=3)

Fault = Literal["refused", "unreachable", "status", "not_a_feed", "unreadable", "folder", "kafka"]


class SourceFailed(Exception):
    """The message is fit to show, and the fault names its wording on the pages."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Haul:
    """What one look at a source brought in."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    ids: Sequence[str] = ()
    """Of the articles that were written, latest first."""
    notes: Sequence[str] = ()
    blocked: int = 0
    follows_gap: bool = False
    """For a poll that shares no item with those before."""

    @classmethod
    def of(cls, outcomes: Counter[Any], ids: Sequence[str]) -> Self:
        new, updated, unchanged = outcomes["new"], outcomes["updated"], outcomes["unchanged"]
        return cls(new, updated, unchanged, ids=ids, blocked=outcomes["blocked"])

    def __add__(self, later: "Haul") -> "Haul":
        return Haul(
            self.new + later.new,
            self.updated + later.updated,
            self.unchanged + later.unchanged,
            self.rejected + later.rejected,
            [*later.ids, *self.ids][:_RECENT],
            [*later.notes, *self.notes][:_NOTES_KEPT],
            self.blocked + later.blocked,
        )

    def __str__(self) -> str:
        blocked = f", {self.blocked:,} blocked" if self.blocked else ""
        return (
            f"{self.new:,} new, {self.updated:,} updated, {self.unchanged:,} unchanged, "
            f"{self.rejected:,} rejected{blocked}."
        )


@dataclass(frozen=True)
class Trouble:
    kind: Literal["failing", "quiet"]
    since: datetime
    """Names the episode."""


class Gap(BaseModel):
    """Between two polls that shared no item, so that others have probably come and gone."""

    model_config = ConfigDict(frozen=True)

    since: datetime
    until: datetime


class Health(BaseModel):
    model_config = ConfigDict(frozen=True)

    since: datetime = Field(description="When the source was added or resumed.")
    succeeded_at: datetime | None = None
    failed_at: datetime | None = None
    error: Said | None = Field(default=None, description="The last one, also after a recovery.")
    fault: Fault | None = None
    failures: int = Field(default=0, description="In a row, up to now.")
    failing_since: datetime | None = None
    collected: int = Field(default=0, description="New articles or events, in all.")
    blocked: int = Field(default=0, description="Items that the blocklist kept out, in all.")
    arrived_at: datetime | None = Field(default=None, description="When the last new one came.")
    busy_hours: tuple[int, ...] = Field(default=(), description="With arrivals, since 1970.")
    recent: tuple[str, ...] = Field(default=(), description="Ids of the latest articles.")
    notes: tuple[Said, ...] = Field(default=(), description="On how they were read.")
    gap: Gap | None = Field(default=None, description="The latest.")
    halvings: int = Field(default=0, description="Of the time between polls, as that gap left it.")

    def after_gap(self, now: datetime) -> Self:
        gap = Gap(since=self.succeeded_at or self.since, until=now)
        halvings = min(self.haste(now) + 1, _MOST_HALVINGS)
        return self.model_copy(update={"gap": gap, "halvings": halvings})

    def haste(self, now: datetime) -> int:
        """How often to halve the time between polls. Each week with no gap takes one back."""
        return max(self.halvings - max((now - self.gap.until) // _WEEK, 0), 0) if self.gap else 0

    def is_behind(self, now: datetime) -> bool:
        return self.gap is not None and now - self.gap.until < _DAY

    def after_success(self, now: datetime) -> Self:
        return self.model_copy(update={"succeeded_at": now, "failures": 0, "failing_since": None})

    def after_failure(self, now: datetime, failure: SourceFailed) -> Self:
        changes = {
            "failed_at": now,
            "error": _storable(str(failure)),
            "fault": failure.fault,
            "failures": self.failures + 1,
            "failing_since": self.failing_since or now,
        }
        return self.model_copy(update=changes)

    def without_failures(self) -> Self:
        cleared = dict.fromkeys(("failed_at", "error", "fault", "failing_since"))
        return self.model_copy(update={**cleared, "failures": 0})

    def with_haul(self, now: datetime, haul: Haul, earlier: Sequence[datetime] = ()) -> Self:
        """`earlier` tells the rhythm from before the first look, as a feed's own times do."""
        if not (haul.ids or haul.new or haul.notes or haul.blocked):
            return self
        arrivals = [each for each in earlier if each < now] + [now] * bool(haul.new)
        hours = {*self.busy_hours, *(int(each.timestamp() // 3600) for each in arrivals)}
        changes = {
            "collected": self.collected + haul.new,
            "blocked": self.blocked + haul.blocked,
            "arrived_at": now if haul.new else self.arrived_at,
            "busy_hours": tuple(sorted(hours)[-_HOURS_KEPT:]),
            "recent": tuple(dict.fromkeys([*haul.ids, *self.recent]))[:_RECENT],
            "notes": tuple(map(_storable, dict.fromkeys(haul.notes)))[:_NOTES_KEPT],
        }
        return self.model_copy(update=changes)

    def trouble(self, now: datetime) -> Trouble | None:
        if self.failing_since and self.failures >= FAILURES_FOR_AN_ALERT:
            return Trouble("failing", self.failing_since)
        silent_since = max(self.since, self.arrived_at or self.since)
        if now - silent_since > self._unusual_silence():
            return Trouble("quiet", silent_since)
        return None

    def _unusual_silence(self) -> timedelta:
        """Twice the longest gap, so that nights and weekends pass once they have been seen."""
        gaps = [timedelta(hours=later - earlier) for earlier, later in pairwise(self.busy_hours)]
        if not gaps:
            return _WEEK
        has_seen_a_week = sum(gaps, timedelta()) >= _WEEK
        return max(2 * max(gaps), _SHORTEST_SILENCE if has_seen_a_week else _DAY)


def utc_now() -> datetime:
    return datetime.now(UTC)


def _storable(message: str) -> str:
    return edited(message, lambda text: valid_text(text[:_MAX_MESSAGE_CHARS]))
