"""Scheduled briefings, kept as they were made."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from corpus.errors import NotFound
from engine.records import Record, Records
from engine.store import Store
from search.briefings.contents import Briefing, Language
from search.briefings.schedules import Every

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
        raise NotFound(f"The monitor has no briefing with the id {briefing_id!r}.")
    return kept


def still_to_send(store: Store) -> list[Kept]:
    """Oldest first."""
    return list(Records(store, Kept).find({"term": {"state": "sending"}}, ["ends_at"]))
