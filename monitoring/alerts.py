"""Telling each monitor's news once on the terminal, and once through each of its channels."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain

from more_itertools import chunked

from corpus.errors import InputError
from engine.clock import WriteClock
from engine.errors import EngineError
from engine.lease import Lease
from engine.records import Records
from engine.store import Store
from monitoring.channels import Channel, channels_of
from monitoring.deliveries import (
    DEFAULT_CHANNEL,
    Destination,
    Outgoing,
    RateReached,
    deliver,
    deliver_again,
    destinations,
    told_until,
    told_until_each,
    unfinished,
)
from monitoring.dispatch import Dispatch
from monitoring.monitors import Monitor, list_monitors
from monitoring.news import News, Surge, ToldStory, message_of
from monitoring.screening import Look, Screen
from monitoring.spikes import Spike
from monitoring.watching import Watch
from outbound.channels.message import Message, PutOff
from outbound.channels.webhooks import Webhook
from search.service import Service

_SCREENED_TOGETHER = 50
# A check that is killed prints again what it printed in that time.
_SECONDS_UNSAVED = 1.0

_log = logging.getLogger("tingchao.monitors")


@dataclass(frozen=True)
class Report:
    monitor: Monitor
    stories: list[ToldStory]
    failure: Exception | None = None
    surges: list[Surge] = field(default_factory=list)
    volume: Spike | None = None
    wait: float = 0
    """Seconds until a bot takes the message that its rate has held back."""

    def after(self, failure: Exception) -> "Report":
        if isinstance(failure, RateReached):
            return replace(self, wait=max(self.wait, failure.seconds))
        return replace(self, failure=failure)


def check_monitors(
    service: Service, webhook: Webhook | None = None, now: datetime | None = None
) -> Iterator[Report]:
    """Report what is unprinted of each monitor. Then deliver, and report each alert that failed.

    Stories count as printed only once the caller has asked for the next report.
    """
    round_, monitors = _Round(service, Dispatch(service.store, "alerts"), now), {}
    for report in round_.reports(webhook, printing=True):
        monitors[report.monitor.id] = report.monitor
        yield report
    for monitor_id, failure in round_.send():
        yield Report(monitors[monitor_id], []).after(failure)


def deliver_alerts(
    service: Service,
    webhook: Webhook | None,
    now: datetime | None = None,
    patience: float | None = None,
    on_progress: Callable[[int], None] = lambda _: None,
) -> list[Report]:
    """One report for each monitor. Leaves the stories to be printed. With no channel they wait."""
    round_, reports = _Round(service, Dispatch(service.store, "alerts", patience), now), {}
    for report in round_.reports(webhook, printing=False):
        reports[report.monitor.id] = report
        on_progress(len(reports))
    for monitor_id, failure in round_.send():
        reports[monitor_id] = reports[monitor_id].after(failure)
    return list(reports.values())


class _Marks:
    """Those that have been earned, to be stored together. A mark never goes back."""

    def __init__(self) -> None:
        self.of_monitors: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._of_channels: dict[str, dict[str, int]] = {}

    def note(self, monitor_id: str, which: str, mark: int) -> None:
        own = self.of_monitors[monitor_id]
        own[which] = max(mark, own.get(which, 0))

    def note_told(self, to: Destination, mark: int) -> None:
        if to.channel_id != DEFAULT_CHANNEL:
            self._of_channels[to.channel_id] = {"delivered": mark}
        # Also for a channel of its own, or the webhook would repeat it all once that is removed.
        self.note(to.monitor_id, "delivered", mark)

    def save(self, store: Store) -> None:
        Records(store, Channel).raise_to(self._of_channels)
        Records(store, Monitor).raise_to(self.of_monitors)


@dataclass(frozen=True)
class _Visit:
    """What a round owes one monitor."""

    look: Look
    behind: list[tuple[Destination, int]]
    """Each with the mark up to which it has been told."""


@dataclass
class _Round:
    """Composes under one lease. Sending comes after that, so no channel can keep the lease."""

    service: Service
    dispatch: Dispatch
    now: datetime | None
    stored: list[Outgoing] = field(default_factory=list)
    earned: _Marks = field(default_factory=_Marks)
    unsaved: dict[str, Exception] = field(default_factory=dict)

    def reports(self, webhook: Webhook | None, printing: bool) -> Iterator[Report]:
        lease, screen = Lease(self.service.store, "monitor-check"), Screen(self.service, self.now)
        with lease.hold() as turn, ExitStack() as at_the_end:
            at_the_end.callback(self._save_marks)
            saved_at = time.monotonic()
            for monitor, visit in self._visits(screen, webhook, printing):
                report, until = self._visit(screen, visit) if visit else (Report(monitor, []), 0)
                if report.failure or time.monotonic() - saved_at > _SECONDS_UNSAVED:
                    lease.confirm(turn)  # Also ends the check when the engine has gone away.
                    self._save_marks()
                    saved_at = time.monotonic()
                yield report
                if until > monitor.reported:
                    self.earned.note(monitor.id, "reported", until)

    def send(self) -> Iterator[tuple[str, Exception]]:
        """Each failure that the reports did not hold, by the monitor's id."""
        return chain(self.unsaved.items(), self.dispatch.run())

    def _visits(
        self, screen: Screen, webhook: Webhook | None, printing: bool
    ) -> Iterator[tuple[Monitor, _Visit | None]]:
        """None for a monitor that is up to date. The others have been through the screen."""
        service, store = self.service, self.service.store
        latest = WriteClock(store).last_finished()
        monitors, self.stored = list_monitors(service), unfinished(store)
        own: defaultdict[str, list[Channel]] = defaultdict(list)
        for channel in channels_of(store, [each.id for each in monitors]):
            own[channel.monitor_id].append(channel)
        if not printing:  # Where a bot's rate holds some back, they go first next time.
            monitors.sort(key=lambda monitor: monitor.delivered)
        for some in chunked(monitors, _SCREENED_TOGETHER):
            places = [
                to
                for monitor in some
                for to in destinations(service, monitor, own[monitor.id], webhook)
                if to.delivered < latest or self._stored_for(to)
            ]
            behind: defaultdict[str, list[tuple[Destination, int]]] = defaultdict(list)
            for to, told in zip(places, told_until_each(store, places), strict=True):
                behind[to.monitor_id].append((to, told))
            visits = [self._owed(each, behind[each.id], printing, latest) for each in some]
            screen.pass_through([each.look for each in visits if each])
            yield from zip(some, visits, strict=True)

    def _owed(
        self, monitor: Monitor, behind: list[tuple[Destination, int]], printing: bool, latest: int
    ) -> _Visit | None:
        rules, is_unprinted = monitor.alerts, printing and monitor.reported < latest
        # The pages show surges too, so a monitor needs no channel to look for them.
        if not (behind or is_unprinted or (rules.watches_spikes and monitor.watched < latest)):
            return None
        marks = [to.delivered for to, _ in behind] + [monitor.reported] * is_unprinted
        marks += [monitor.watched] * rules.watches_spikes
        told = {self._composed_until(to, mark) for to, mark in behind}
        look = Look(monitor, min(marks), is_unprinted, told)
        return _Visit(look, behind)

    def _visit(self, screen: Screen, visit: _Visit) -> tuple[Report, int]:
        """The report, and the mark that printing it earns."""
        monitor, news, until = visit.look.monitor, News(), 0
        failure: Exception | None = None
        try:
            watch = screen.watch(visit.look)
            if monitor.alerts.watches_spikes:
                self.earned.note(monitor.id, "watched", watch.turn)
            if visit.look.is_unprinted:
                news, until = watch.everything_after(monitor.reported), watch.turn
            for to, told in visit.behind:
                self._compose(watch, to, told)
        except (EngineError, InputError) as error:
            failure = error
        except Exception as error:
            _log.exception("The check of the monitor %s failed.", monitor.id)
            failure = error
        return Report(monitor, news.stories, failure, news.surges, news.volume), until

    def _compose(self, watch: Watch, to: Destination, told: int) -> None:
        stored, is_quiet = self._stored_for(to), watch.monitor.alerts.is_quiet(watch.view.now)
        if stored and is_quiet and watch.due_after(told) is None:
            return
        told = self._composed_until(to, told)
        news = watch.due_after(told)
        message = message_of(watch.monitor, news, self.service.public_url) if news else None
        until = told if news is None else watch.turn
        if stored or message:
            self.dispatch.add(to, partial(self._send, to, stored, message, told, until))
        elif news is not None:
            self.earned.note_told(to, until)

    def _send(
        self, to: Destination, stored: list[Outgoing], new: Message | None, after: int, until: int
    ) -> None:
        """The mark moves only once the channel has taken the news, so a failure loses none."""
        store = self.service.store
        put_off: dict[tuple[str, ...], PutOff] = {}

        @contextmanager
        def reaching_some() -> Iterator[None]:
            """A recipient who must wait keeps no later mail from the others."""
            try:
                yield
            except PutOff as failure:
                if not failure.reached:
                    raise
                put_off[failure.reached] = failure

        for each in stored:
            if each.reached not in put_off:  # Or it waits for the same recipients.
                with reaching_some():
                    deliver_again(store, to, each.id)
        if new:
            with reaching_some():
                deliver(store, to, str(after), new, until)
            until = told_until(store, to)
        (earned := _Marks()).note_told(to, until)
        earned.save(store)
        for failure in put_off.values():
            raise failure

    def _save_marks(self) -> None:
        """A failure holds up no alert: the next round earns the same marks again."""
        earned, self.earned = self.earned, _Marks()
        try:
            earned.save(self.service.store)
        except EngineError as error:
            self.unsaved |= dict.fromkeys(earned.of_monitors, error)

    def _composed_until(self, to: Destination, told: int) -> int:
        return max([told, *(each.stored_until for each in self._stored_for(to))])

    def _stored_for(self, to: Destination) -> list[Outgoing]:
        return [each for each in self.stored if each.is_for(to)]
