"""Routes for monitors and their flags."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from indexer.stories.flags import Act
from monitoring import monitors, notes
from monitoring.agenda import MAX_LISTED, TODAY, Agenda, agenda_of
from monitoring.monitors import Monitor
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.status import MonitorStatus, listed_status_of, status_of
from monitoring.subjects import change_to_subject
from monitoring.triage import Flagging, flag_stories
from search.analysis.topics import MAX_TOPICS, Order, Topics, topics
from search.paging.results import on_latest
from search.query.criteria import Name
from search.query.flags import Triage
from workbench.dependencies import CurrentCaller, CurrentService, VersionRead

router = APIRouter(tags=["monitors"])


class MonitorRequest(Plan):
    alerts: Alerts | None = Field(default=None, description="Left out of a PUT: as they were.")


class MonitorList(BaseModel):
    monitors: list[MonitorStatus]


@router.get("/api/monitors")
def list_monitors(service: CurrentService, caller: CurrentCaller) -> MonitorList:
    """Every monitor, with its trend and its number of new stories."""
    statuses = [listed_status_of(service, each) for each in monitors.list_monitors(service, caller)]
    return MonitorList(monitors=statuses)


@router.get("/api/agenda")
def get_agenda(
    service: CurrentService,
    caller: CurrentCaller,
    since: Name = TODAY,
    assignee: Annotated[Name, Query(description="Left out: the signed-in user.")] = "",
    size: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 10,
) -> Agenda:
    """The day's risks across the monitors, worst first, and the stories assigned to someone."""
    return agenda_of(service, assignee or (caller.name if caller.is_user else ""), since, size)


@router.post("/api/monitors", status_code=201)
def create_monitor(service: CurrentService, plan: MonitorRequest) -> Monitor:
    return monitors.create_monitor(service, *_parts_of(plan))


@router.get("/api/monitors/{monitor_id}")
def get_monitor(service: CurrentService, monitor_id: str, caller: CurrentCaller) -> MonitorStatus:
    """To list the new stories, search its `query`, with `new_after=seen` and `flags_of=id`."""
    return status_of(service, monitors.find_monitor(service, monitor_id, caller))


@router.get("/api/monitors/{monitor_id}/topics")
def monitor_topics(
    service: CurrentService,
    monitor_id: str,
    since: Name = "",
    until: Name = "",
    size: Annotated[int, Query(ge=1, le=MAX_TOPICS)] = 30,
    order: Order = "size",
) -> Topics:
    """The monitor's matches by topic, as `/api/search/topics` gives them."""
    search = monitors.find_monitor(service, monitor_id).search(since=since, until=until)
    return on_latest(service, search, lambda ranking: topics(ranking, size, order))


@router.put("/api/monitors/{monitor_id}")
def change_monitor(
    service: CurrentService, monitor_id: str, plan: MonitorRequest, as_read: VersionRead
) -> Monitor:
    return monitors.change_monitor(service, monitor_id, *_parts_of(plan), as_read)


@router.post("/api/monitors/{monitor_id}/subject")
def take_subject(service: CurrentService, monitor_id: str) -> Monitor:
    """Watch a subject in place of the plan's `subjects` words. No old story becomes new."""
    return change_to_subject(service, monitor_id)


@router.post("/api/monitors/{monitor_id}/seen")
def mark_seen(
    service: CurrentService, monitor_id: str, caller: CurrentCaller, mark: int | None = None
) -> Monitor:
    """Note a look. Pass the status's `latest` as the mark to leave later arrivals new."""
    return monitors.mark_seen(service, monitor_id, caller, mark)


@router.delete("/api/monitors/{monitor_id}", status_code=204)
def delete_monitor(service: CurrentService, monitor_id: str) -> None:
    monitors.delete_monitor(service, monitor_id)


def _parts_of(request: Plan) -> tuple[Plan, Alerts | None]:
    fields = dict(request)
    alerts = fields.pop("alerts", None)
    return Plan(**fields), alerts


class Flagged(BaseModel):
    triage: dict[str, Triage] = Field(description="By the ids that were sent.")


@router.post("/api/monitors/{monitor_id}/flags")
def flag(
    service: CurrentService, caller: CurrentCaller, monitor_id: str, asked: Flagging
) -> Flagged:
    """Flag, note or assign stories. To list or export them, search with `flags_of` and `flag`."""
    return Flagged(triage=flag_stories(service, monitor_id, caller, asked))


@router.put("/api/monitors/{monitor_id}/notes/{note_id}")
def edit_note(
    service: CurrentService,
    caller: CurrentCaller,
    monitor_id: str,
    note_id: str,
    asked: notes.NoteText,
    as_read: VersionRead,
) -> Act:
    """Replace the text of a note of your own. Its id is in the story's `triage.history`."""
    return notes.edit_note(service, monitor_id, note_id, caller, asked, as_read)


@router.delete("/api/monitors/{monitor_id}/notes/{note_id}", status_code=204)
def delete_note(
    service: CurrentService, caller: CurrentCaller, monitor_id: str, note_id: str
) -> None:
    """Erase a note of your own. A flag or an assignee that was given with it stays."""
    notes.delete_note(service, monitor_id, note_id, caller)
