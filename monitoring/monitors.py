"""Monitors (监测方案): saved searches that remember how far they have been read."""

import secrets
from collections.abc import Callable
from datetime import datetime
from typing import Any

from pydantic import Field, model_validator

from accounts.callers import LOCAL, Caller
from corpus.errors import InputError, NotFound, OverLimit
from engine.clock import WriteClock
from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable
from engine.records import Record, Records, remove_matching
from engine.store import Store
from indexer.subjects.records import Subject, find_subject
from indexer.subjects.saving import remove_subject
from monitoring.plans import Plan
from monitoring.rules import Alerts
from phrases import say
from search.query.criteria import Search
from search.query.subjects import verdicts_listed
from search.service import Service


class Looks(Record):
    """Its id is the caller's key. A monitor that is not in it stands at the team's mark."""

    KIND = "looks"

    marks: dict[str, int] = Field(default_factory=dict)


def marks_of(store: Store, caller: Caller) -> dict[str, int]:
    looks = Records(store, Looks).get(caller.key) if caller.key else None
    return looks.marks if looks else {}


def note_look(store: Store, caller: Caller, monitor_id: str, mark: int) -> None:
    def advanced(looks: Looks) -> Looks:
        reached = max(mark, looks.marks.get(monitor_id, 0))
        return Looks(id=looks.id, marks=looks.marks | {monitor_id: reached})

    Records(store, Looks).update(caller.key, advanced, absent=Looks(id=caller.key))


MAX_MONITORS = 1_000

_GONE_WITH_A_MONITOR = ("flags", "schedules", "briefings")


class Monitor(Editable):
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

    def editable(self) -> Json:
        return self.plan.editable() | self.alerts.model_dump(mode="json")

    def search(self, new_after: int = 0, since: str = "", until: str = "") -> Search:
        """Its matches, without the stories that were flagged as irrelevant."""
        within = {"flags_of": self.id, "since": since, "until": until}
        return self.plan.search(new_after).model_copy(update=within)


def create_monitor(service: Service, plan: Plan, alerts: Alerts | None = None) -> Monitor:
    """Start watching. What the index holds already is not new."""
    check_plan(service, plan)
    _check_rules(service, alerts or Alerts())
    if _monitors(service).count() >= MAX_MONITORS:
        raise OverLimit(say("monitor_error.too_many", limit=MAX_MONITORS))
    mark = max(1, WriteClock(service.store).last_finished())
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


def change_monitor(
    service: Service,
    monitor_id: str,
    plan: Plan | None = None,
    alerts: Alerts | None = None,
    as_read: AsRead = UNREAD,
) -> Monitor:
    """What is left out stays. A rule that is turned on looks only at what arrives from now on."""
    if plan:
        check_plan(service, plan)
    if alerts:
        _check_rules(service, alerts)
    latest = _reached(service, None)

    def changed(old: Monitor) -> Monitor:
        watched = latest if alerts and not old.alerts.watches_spikes else old.watched
        return old.but(plan=plan or old.plan, alerts=alerts or old.alerts, watched=watched)

    return _update(service, monitor_id, as_read.guarding(changed))


def mark_seen(service: Service, monitor_id: str, caller: Caller, mark: int | None) -> Monitor:
    """Note that stories up to the mark, or up to now, are dealt with. A mark never goes back."""
    reached = _reached(service, mark)
    if not caller.key:
        return _update(service, monitor_id, lambda old: old.but(seen=max(reached, old.seen)))
    note_look(service.store, caller, find_monitor(service, monitor_id).id, reached)
    return find_monitor(service, monitor_id, caller)


def delete_monitor(service: Service, monitor_id: str) -> None:
    monitor = find_monitor(service, monitor_id)
    its_own = {"term": {"monitor_id": monitor.id}}
    remove_matching(service.store, "channels", its_own)  # First, since they hold secrets.
    _monitors(service).remove(monitor.id)
    for kind in _GONE_WITH_A_MONITOR:
        remove_matching(service.store, kind, its_own)


def delete_subject(service: Service, subject_id: str) -> None:
    """Not while a monitor watches it, whose alerts would stop."""
    subject = find_subject(service.store, subject_id)
    if names := [m.plan.name for m in list_monitors(service) if m.plan.subject == subject.id]:
        raise InputError(say("subject_error.watched", name=subject.name, monitors=", ".join(names)))
    remove_subject(service.store, subject.id)


def query_of(plan: Plan, subject: Subject | None) -> str:
    """With the subject's names, so that whoever searches only this does not get every article."""
    return plan.query((subject.name, *subject.aliases) if subject else ())


def check_plan(service: Service, plan: Plan) -> None:
    plan.check()
    for subject_id in verdicts_listed(plan.search()):
        find_subject(service.store, subject_id)
    if plan.tone:
        _require_tones(service)


def _check_rules(service: Service, alerts: Alerts) -> None:
    if alerts.only_negative:  # Or else every check would fail, and tell no surge either.
        _require_tones(service)


def _require_tones(service: Service) -> None:
    service.snapshots.read_latest(lambda now: now.require("tones", "A monitor's tone"))


def _as_seen(monitor: Monitor, marks: dict[str, int]) -> Monitor:
    return monitor.model_copy(update={"seen": marks.get(monitor.id, monitor.seen)})


def _reached(service: Service, mark: int | None) -> int:
    latest = WriteClock(service.store).last_finished()
    return latest if mark is None else min(mark, latest)


def _monitors(service: Service) -> Records[Monitor]:
    return Records(service.store, Monitor)


def _update(service: Service, monitor_id: str, change: Callable[[Monitor], Monitor]) -> Monitor:
    if (monitor := _monitors(service).update(monitor_id, change)) is None:
        raise _no_such(monitor_id)
    return monitor


def _no_such(monitor_id: str) -> NotFound:
    return NotFound(say("monitor_error.missing", id=monitor_id))
