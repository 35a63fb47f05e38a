"""Scheduled briefings, kept as they were made."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from corpus.errors import NotFound
from engine.clock import turn_at
from engine.records import Record, Records
from engine.store import Store
from monitoring.briefings.contents import Briefing
from monitoring.briefings.gathering import Covered
from monitoring.briefings.schedules import Every, Schedule
from phrases import Language, say

MAX_SKIPPED = 9_000

State = Literal["sending", "sent", "failed", "kept"]


class Kept(Record):
    KIND = "briefings"

    monitor_id: str
    every: Every
    ends_at: datetime
    language: Language
    state: State = Field(description="`kept`: it was not to be sent, or there was no channel.")
    sent_to: tuple[str, ...] = Field(default=(), description="The channels that have it.")
    briefing: Briefing


def kept_briefings(store: Store, monitor_id: str, size: int = 30, skip: int = 0) -> list[Kept]:
    """Newest first."""
    query = {"term": {"monitor_id": monitor_id}}
    return Records(store, Kept).page([{"ends_at": "desc"}, "id"], size, skip, query)


def find_kept(store: Store, monitor_id: str, briefing_id: str) -> Kept:
    kept = Records(store, Kept).get(briefing_id)
    if kept is None or kept.monitor_id != monitor_id:
        raise NotFound(say("briefing_error.missing", id=briefing_id))
    return kept


def covered_by(store: Store, schedule: Schedule) -> Covered | None:
    """None before its first briefing."""
    terms = [{"term": {"monitor_id": schedule.monitor_id}}, {"term": {"every": schedule.every}}]
    ends = [
        kept.briefing
        for order in ("asc", "desc")
        for kept in Records(store, Kept).page(
            [{"ends_at": order}], 1, 0, {"bool": {"filter": terms}}
        )
    ]
    if not ends:
        return None
    first, last = ends
    mark = turn_at(last.made_at) if last.mark is None else last.mark  # Format 2 kept none.
    return Covered(first.period.first, mark)


def still_to_send(store: Store) -> list[Kept]:
    """Oldest first."""
    return list(Records(store, Kept).find({"term": {"state": "sending"}}, ["ends_at"]))
