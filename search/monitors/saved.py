"""Monitors (监测方案): saved searches that remember how far they have been read."""

import secrets
from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from corpus.errors import NotFound, OverLimit
from engine.lease import Lease
from engine.records import Record, Records, remove_matching
from search.access.callers import LOCAL, Caller
from search.monitors.looks import marks_of, note_look
from search.monitors.plans import Plan
from search.monitors.rules import Alerts
from search.query.criteria import Search
from search.service import Service

MAX_MONITORS = 1_000

_GONE_WITH_A_MONITOR = ("flags", "schedules", "briefings")


Mark = Literal["seen", "reported", "delivered", "watched"]


class Monitor(Record):
    KIND = "monitors"

    plan: Plan
    created_at: datetime
    seen: int = Field(description="The mark of the last look: a search's `new_after`.")
    reported: int = Field(description="The mark up to which `tingchao monitor check` printed.")
    delivered: int = Field(default=0, description="The mark up to which alerts were delivered.")
    watched: int = Field(default=0, description="The mark up to which spikes were looked for.")
    alerts: Alerts = Alerts()

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """It had one mark for printing and for delivery."""
        if isinstance(fields, dict) and "reported" in fields:
            return {"delivered": fields["reported"]} | fields
        return fields

    def search(self, new_after: int = 0, since: str = "", until: str = "") -> Search:
        """Its matches, without the stories that were flagged as irrelevant."""
        within = {"flags_of": self.id, "since": since, "until": until}
        return self.plan.search(new_after).model_copy(update=within)


def create_monitor(service: Service, plan: Plan, alerts: Alerts | None = None) -> Monitor:
    """Start watching. What the index holds already is not new."""
    _check(service, plan)
    _check_rules(service, alerts or Alerts())
    if _monitors(service).count() >= MAX_MONITORS:
        raise OverLimit(f"The limit of {MAX_MONITORS:,} monitors is reached. Delete one first.")
    mark = max(1, Lease(service.store, "write").last_finished())
    now = datetime.now(service.zone)
    marks = {"seen": mark, "reported": mark, "delivered": mark, "watched": mark}
    monitor = Monitor(
        id=secrets.token_hex(6), plan=plan, alerts=alerts or Alerts(), created_at=now, **marks
    )
    _monitors(service).put(monitor)
    return monitor


def list_monitors(service: Service, caller: Caller = LOCAL) -> list[Monitor]:
    marks = marks_of(service.store, caller)
    monitors = _monitors(service).page(["created_at", "id"], MAX_MONITORS)
    return [_as_seen(each, marks) for each in monitors]


def find_monitor(service: Service, monitor_id: str, caller: Caller = LOCAL) -> Monitor:
    """Its `seen` is the caller's own."""
    if (monitor := _monitors(service).get(monitor_id)) is None:
        raise _no_such(monitor_id)
    return _as_seen(monitor, marks_of(service.store, caller))


def change_plan(service: Service, monitor_id: str, plan: Plan) -> Monitor:
    _check(service, plan)
    return _update(service, monitor_id, lambda monitor: monitor.model_copy(update={"plan": plan}))


def change_alerts(service: Service, monitor_id: str, alerts: Alerts) -> Monitor:
    """A rule that is turned on looks only at what arrives from now on."""
    _check_rules(service, alerts)
    latest = _reached(service, None)

    def changed(old: Monitor) -> Monitor:
        watched = old.watched if old.alerts.watches_spikes else latest
        return old.model_copy(update={"alerts": alerts, "watched": watched})

    return _update(service, monitor_id, changed)


def advance_mark(
    service: Service, monitor_id: str, which: Mark, mark: int | None = None
) -> Monitor:
    """Note that stories up to the mark, or up to now, are dealt with. A mark never goes back."""
    reached = _reached(service, mark)

    def advanced(monitor: Monitor) -> Monitor:
        return monitor.model_copy(update={which: max(reached, getattr(monitor, which))})

    return _update(service, monitor_id, advanced)


def mark_seen(service: Service, monitor_id: str, caller: Caller, mark: int | None) -> Monitor:
    if not caller.key:
        return advance_mark(service, monitor_id, "seen", mark)
    note_look(service.store, caller, find_monitor(service, monitor_id).id, _reached(service, mark))
    return find_monitor(service, monitor_id, caller)


def delete_monitor(service: Service, monitor_id: str) -> None:
    monitor = find_monitor(service, monitor_id)
    its_own = {"term": {"monitor_id": monitor.id}}
    remove_matching(service.store, "channels", its_own)  # First, since they hold secrets.
    _monitors(service).remove(monitor.id)
    for kind in _GONE_WITH_A_MONITOR:
        remove_matching(service.store, kind, its_own)


def _check(service: Service, plan: Plan) -> None:
    plan.check()
    if plan.tone:
        _require_tones(service)


def _check_rules(service: Service, alerts: Alerts) -> None:
    if alerts.only_negative:  # Or else every check would fail, and tell no surge either.
        _require_tones(service)


def _require_tones(service: Service) -> None:
    service.snapshots.read_latest(lambda now: now.require_current("A monitor's tone"))


def _as_seen(monitor: Monitor, marks: dict[str, int]) -> Monitor:
    return monitor.model_copy(update={"seen": marks.get(monitor.id, monitor.seen)})


def _reached(service: Service, mark: int | None) -> int:
    latest = Lease(service.store, "write").last_finished()
    return latest if mark is None else min(mark, latest)


def _monitors(service: Service) -> Records[Monitor]:
    return Records(service.store, Monitor)


def _update(service: Service, monitor_id: str, change: Callable[[Monitor], Monitor]) -> Monitor:
    if (monitor := _monitors(service).update(monitor_id, change)) is None:
        raise _no_such(monitor_id)
    return monitor


def _no_such(monitor_id: str) -> NotFound:
    return NotFound(f"There is no monitor with the id {monitor_id!r}.")
