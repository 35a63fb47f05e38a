"""Making the briefings that are due, and sending each once through each channel."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from corpus.errors import InputError
from engine.errors import EngineError
from engine.lease import Lease
from engine.records import Records
from monitoring.briefings.files import message_of
from monitoring.briefings.gathering import make_briefing
from monitoring.briefings.kept import Kept, State, covered_by, still_to_send
from monitoring.briefings.schedules import Schedule, is_any_due, note_made, schedules_of
from monitoring.channels import channels_of
from monitoring.deliveries import RETRIED_FOR, Destination, RateReached, deliver, destinations
from monitoring.dispatch import Dispatch
from monitoring.documents.letterhead import letterhead_of, take_issue
from monitoring.monitors import Monitor
from outbound.channels.message import DeliveryFailed
from phrases import placed
from search.service import Service

LATEST_SENT = 7
"""Of the periods that a schedule has missed. Older ones are only kept."""

_log = logging.getLogger("tingchao.briefings")


def run_schedules(
    service: Service,
    now: datetime | None = None,
    pause: Callable[[], None] = lambda: None,
    patience: float | None = None,
) -> list[str]:
    """Returns what failed, which the next run tries again. `pause` may raise to end this one."""
    store, now = service.store, now or datetime.now(service.zone).replace(microsecond=0)
    if not (is_any_due(store, now) or still_to_send(store)):
        return []
    lease = Lease(store, "briefing-round")
    with lease.hold() as turn:

        def go_on() -> None:
            pause()
            lease.confirm(turn)  # After a stall, another process may have done the work.

        round_ = _Round(service, now, go_on, Dispatch(store, "briefings", patience))
        for schedule in schedules_of(store):
            round_.attempt(schedule.monitor_id, partial(round_.make, schedule))
        for kept in still_to_send(store):
            round_.attempt(kept.monitor_id, partial(round_.send, kept))
    for monitor_id, failure in round_.dispatch.run():
        if not isinstance(failure, RateReached):  # No failure: the next run sends it.
            round_.failures.append(placed(round_.names[monitor_id], failure))
    return list(dict.fromkeys(round_.failures))


@dataclass
class _Round:
    service: Service
    now: datetime
    go_on: Callable[[], None]
    dispatch: Dispatch
    failures: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)

    def attempt(self, monitor_id: str, work: Callable[[Monitor], None]) -> None:
        """One monitor's trouble holds up no other."""
        self.go_on()
        if not (monitor := Records(self.service.store, Monitor).get(monitor_id)):
            return
        self.names[monitor.id] = monitor.plan.name
        try:
            work(monitor)
        except (EngineError, InputError) as error:
            self.failures.append(placed(monitor.plan.name, error))
        except Exception as error:
            _log.exception("A briefing of the monitor %s failed.", monitor.id)
            self.failures.append(placed(monitor.plan.name, type(error).__name__))

    def make(self, schedule: Schedule, monitor: Monitor) -> None:
        records, due = Records(self.service.store, Kept), list(schedule.due(self.now))
        for period in due:
            # The id names the period, so a run that died before `note_made` makes no second one.
            kept_id = f"{schedule.id}-{period.end:%Y%m%d%H%M}"
            if not records.get(kept_id):
                covered = covered_by(self.service.store, schedule)
                briefing = make_briefing(self.service, monitor, period, self.now, covered)
                self.go_on()
                briefing.issue = str(take_issue(self.service.store, "briefing") or "")
                records.put(
                    Kept(
                        id=kept_id,
                        monitor_id=monitor.id,
                        every=schedule.every,
                        ends_at=period.end,
                        language=schedule.timing.language,
                        state="sending" if period in due[-LATEST_SENT:] else "kept",
                        briefing=briefing,
                    )
                )
            note_made(self.service.store, schedule, period)

    def send(self, kept: Kept, monitor: Monitor) -> None:
        own = channels_of(self.service.store, [monitor.id])
        every = destinations(self.service, monitor, own, self.service.webhook)
        waiting = [to for to in every if to.channel_id not in kept.sent_to]
        for to in waiting:
            self.dispatch.add(to, partial(self._send_to, to, kept, every))
        if not waiting:
            self._note_sent(kept, every)

    def _send_to(self, to: Destination, kept: Kept, every: list[Destination]) -> None:
        message = message_of(kept, self.service.public_url, letterhead_of(self.service.store))
        try:
            deliver(self.service.store, to, f"briefing-{kept.id}", message)
        except DeliveryFailed:
            self._note_sent(kept, every)
            raise
        self._note_sent(kept, every, to.channel_id)

    def _note_sent(self, kept: Kept, every: list[Destination], *channel_ids: str) -> None:
        def noted(old: Kept) -> Kept:
            sent_to = tuple(dict.fromkeys((*old.sent_to, *channel_ids)))
            state: State = "sent" if sent_to else "kept"
            if any(to.channel_id not in sent_to for to in every):
                state = "sending" if self.now - kept.briefing.made_at < RETRIED_FOR else "failed"
            return old.but(state=state, sent_to=sent_to)

        Records(self.service.store, Kept).update(kept.id, noted)
