"""Monitors (监测方案): saved searches that remember how far they have been read."""

import secrets
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, Field

from corpus.errors import NotFound, OverLimit
from engine.connection import Json
from engine.errors import EngineRejected
from engine.gateway import delete_action, put_action
from engine.lease import Lease
from search.analysis.timeline import Period, timeline
from search.monitors.plans import Plan
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.service import Service

MAX_MONITORS = 1_000
TREND_DAYS = 14


class Monitor(BaseModel):
    id: str
    plan: Plan
    created_at: datetime
    seen: int = Field(description="The mark of the last look: a search's `new_after`.")
    reported: int = Field(description="The mark up to which `tingchao monitor check` reported.")


class MonitorStatus(Monitor):
    query: str
    new_stories: int = Field(description="Stories that are new since the last look.")
    latest: int = Field(description="The mark that says that all of those have been seen.")
    trend: list[Period] = Field(description="Matches on each of the last 14 days.")


def create_monitor(service: Service, plan: Plan) -> Monitor:
    """Start watching. What the index holds already is not new."""
    plan.check()
    engine, index = service.store.engine, service.store.index("monitors")
    if engine.count(index) >= MAX_MONITORS:
        raise OverLimit(f"The limit of {MAX_MONITORS:,} monitors is reached. Delete one first.")
    mark = max(1, Lease(service.store, "write").last_finished())
    now = datetime.now(service.zone).replace(microsecond=0)
    monitor = Monitor(id=secrets.token_hex(6), plan=plan, created_at=now, seen=mark, reported=mark)
    engine.bulk([put_action(index, monitor.id, monitor.model_dump(mode="json"))])
    engine.refresh(index)
    return monitor


def list_monitors(service: Service) -> list[Monitor]:
    body = {"size": MAX_MONITORS, "sort": ["created_at", "id"]}
    hits = service.store.engine.search(service.store.index("monitors"), body)["hits"]["hits"]
    return [Monitor.model_validate(hit["_source"]) for hit in hits]


def find_monitor(service: Service, monitor_id: str) -> Monitor:
    found = service.store.engine.get(service.store.index("monitors"), [monitor_id])
    if not found:
        raise _no_such(monitor_id)
    return Monitor.model_validate(found[monitor_id])


def change_plan(service: Service, monitor_id: str, plan: Plan) -> Monitor:
    plan.check()
    return _update(service, find_monitor(service, monitor_id), {"plan": plan.model_dump()})


def advance_mark(
    service: Service, monitor_id: str, which: Literal["seen", "reported"], mark: int | None = None
) -> Monitor:
    """Note that stories up to the mark, or up to now, are dealt with. A mark never goes back."""
    monitor = find_monitor(service, monitor_id)
    latest = Lease(service.store, "write").last_finished()
    reached = latest if mark is None else min(mark, latest)
    if reached <= getattr(monitor, which):
        return monitor
    return _update(service, monitor, {which: reached})


def delete_monitor(service: Service, monitor_id: str) -> None:
    engine, index = service.store.engine, service.store.index("monitors")
    engine.bulk([delete_action(index, find_monitor(service, monitor_id).id)])
    engine.refresh(index)


def status_of(service: Service, monitor: Monitor) -> MonitorStatus:
    def read(new: Ranking) -> MonitorStatus:
        first_day = new.now.date() - timedelta(days=TREND_DAYS - 1)
        days = {"since": first_day.isoformat(), "until": new.now.date().isoformat()}
        recent = new.changed(new_after=0, **days)
        return MonitorStatus(
            **dict(monitor),
            query=new.search.q,
            new_stories=count(new).results,
            latest=new.snapshot.turn,
            trend=timeline(recent).periods,
        )

    return on_latest(service, monitor.plan.search(new_after=monitor.seen), read)


def _update(service: Service, monitor: Monitor, fields: Json) -> Monitor:
    # Partial, so that a look, a report and an edit at the same time do not undo each other.
    path = f"/{service.store.index('monitors')}/_update/{quote(monitor.id)}"
    params = {"refresh": "true", "retry_on_conflict": 5}
    try:
        service.store.engine.request("POST", path, {"doc": fields}, params=params)
    except EngineRejected as error:
        raise _no_such(monitor.id) if error.status == 404 else error from None
    return Monitor.model_validate(dict(monitor) | fields)


def _no_such(monitor_id: str) -> NotFound:
    return NotFound(f"There is no monitor with the id {monitor_id!r}.")
