"""Making the briefings that are due, and sending each once through each channel."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from corpus.errors import InputError
from engine.errors import EngineError
from engine.lease import Lease
from engine.records import Records
from search.briefings.gathering import make_briefing
from search.briefings.kept import Kept, State, still_to_send
from search.briefings.message import message_of
from search.briefings.schedules import Schedule, is_any_due, note_made, schedules_of
from search.channels.message import DeliveryFailed
from search.channels.outages import Outages
from search.monitors.channels import channels_of
from search.monitors.deliveries import RateReached, deliver, destinations
from search.monitors.saved import Monitor
from search.service import Service

RETRIED_FOR = timedelta(days=7)
LATEST_SENT = 7
"""Of the periods that a schedule has missed. Older ones are only kept."""

_log = logging.getLogger("tingchao.briefings")


def run_schedules(
    service: Service, now: datetime | None = None, pause: Callable[[], None] = lambda: None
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

        round_ = _Round(service, now, go_on)
        for schedule in schedules_of(store):
            round_.attempt(schedule.monitor_id, partial(round_.make, schedule))
        for kept in still_to_send(store):
            round_.attempt(kept.monitor_id, partial(round_.send, kept))
    return list(dict.fromkeys(round_.failures))


@dataclass
class _Round:
    service: Service
    now: datetime
    go_on: Callable[[], None]
    failures: list[str] = field(default_factory=list)
    outages: Outages = field(default_factory=Outages)

    def attempt(self, monitor_id: str, work: Callable[[Monitor], None]) -> None:
        """One monitor's trouble holds up no other."""
        self.go_on()
        if not (monitor := Records(self.service.store, Monitor).get(monitor_id)):
            return
        try:
            work(monitor)
        except (EngineError, InputError) as error:
            self.failures.append(f"{monitor.plan.name}: {error}")
        except Exception as error:
            _log.exception("A briefing of the monitor %s failed.", monitor.id)
            self.failures.append(f"{monitor.plan.name}: {type(error).__name__}")

    def make(self, schedule: Schedule, monitor: Monitor) -> None:
        records, due = Records(self.service.store, Kept), list(schedule.due(self.now))
        for period in due:
            # The id names the period, so a run that died before `note_made` makes no second one.
            kept_id = f"{schedule.id}-{period.end:%Y%m%d%H%M}"
            if not records.get(kept_id):
                briefing = make_briefing(self.service, monitor, period, self.now)
                self.go_on()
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
        service, sent_to = self.service, list(kept.sent_to)
        own = channels_of(service.store, [monitor.id])
        every = destinations(service, monitor, own, service.webhook)
        waiting = [to for to in every if to.channel_id not in sent_to]
        for to in waiting:
            self.go_on()
            try:
                with self.outages.minding(to.sender):
                    message = message_of(kept, service.public_url)
                    deliver(service.store, to, f"briefing-{kept.id}", message)
                sent_to.append(to.channel_id)
            except RateReached:
                pass  # No failure: the next run sends it.
            except DeliveryFailed as failure:
                self.failures.append(f"{monitor.plan.name}: {failure}")
        state: State = "sent" if sent_to else "kept"
        if any(to.channel_id not in sent_to for to in waiting):
            state = "sending" if self.now - kept.briefing.made_at < RETRIED_FOR else "failed"
        changes = {"state": state, "sent_to": tuple(sent_to)}
        Records(service.store, Kept).update(kept.id, lambda old: old.model_copy(update=changes))
