"""Routes for monitors."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from search.access.callers import LOCAL
from search.analysis.topics import MAX_TOPICS, Order, Topics, topics
from search.monitors import saved
from search.monitors.plans import Plan
from search.monitors.rules import Alerts
from search.monitors.saved import Monitor
from search.monitors.status import MonitorStatus, status_of
from search.paging.results import on_latest
from search.query.criteria import Name
from search.web.dependencies import CurrentCaller, CurrentService

router = APIRouter(prefix="/api/monitors", tags=["monitors"])


class MonitorRequest(Plan):
    alerts: Alerts | None = Field(default=None, description="Left out of a PUT: as they were.")


class MonitorList(BaseModel):
    monitors: list[MonitorStatus]


@router.get("")
def list_monitors(service: CurrentService, caller: CurrentCaller = LOCAL) -> MonitorList:
    """Every monitor, with its trend and its number of new stories."""
    statuses = [status_of(service, each) for each in saved.list_monitors(service, caller)]
    return MonitorList(monitors=statuses)


@router.post("", status_code=201)
def create_monitor(service: CurrentService, plan: MonitorRequest) -> Monitor:
    return saved.create_monitor(service, *_parts_of(plan))


@router.get("/{monitor_id}")
def get_monitor(
    service: CurrentService, monitor_id: str, caller: CurrentCaller = LOCAL
) -> MonitorStatus:
    """To list the new stories, search its `query`, with `new_after=seen` and `flags_of=id`."""
    return status_of(service, saved.find_monitor(service, monitor_id, caller))


@router.get("/{monitor_id}/topics")
def monitor_topics(
    service: CurrentService,
    monitor_id: str,
    since: Name = "",
    until: Name = "",
    size: Annotated[int, Query(ge=1, le=MAX_TOPICS)] = 30,
    order: Order = "size",
) -> Topics:
    """The monitor's matches by topic, as `/api/search/topics` gives them."""
    search = saved.find_monitor(service, monitor_id).search(since=since, until=until)
    return on_latest(service, search, lambda ranking: topics(ranking, size, order))


@router.put("/{monitor_id}")
def change_monitor(service: CurrentService, monitor_id: str, plan: MonitorRequest) -> Monitor:
    bare, alerts = _parts_of(plan)
    changed = saved.change_plan(service, monitor_id, bare)
    return saved.change_alerts(service, monitor_id, alerts) if alerts else changed


@router.post("/{monitor_id}/seen")
def mark_seen(
    service: CurrentService, monitor_id: str, mark: int | None = None, caller: CurrentCaller = LOCAL
) -> Monitor:
    """Note a look. Pass the status's `latest` as the mark to leave later arrivals new."""
    return saved.mark_seen(service, monitor_id, caller, mark)


@router.delete("/{monitor_id}", status_code=204)
def delete_monitor(service: CurrentService, monitor_id: str) -> None:
    saved.delete_monitor(service, monitor_id)


def _parts_of(request: Plan) -> tuple[Plan, Alerts | None]:
    fields = dict(request)
    alerts = fields.pop("alerts", None)
    return Plan(**fields), alerts
