"""Telling each monitor's news once on the terminal, and once through each of its channels."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from corpus.errors import InputError, NotFound
from engine.errors import EngineError
from engine.lease import Lease
from search.channels.message import DeliveryFailed
from search.channels.outages import Outages
from search.channels.webhooks import Webhook
from search.monitors.channels import Channel, advance_channel, channels_of
from search.monitors.deliveries import (
    DEFAULT_CHANNEL,
    Destination,
    RateReached,
    deliver,
    destinations,
    told_until,
)
from search.monitors.news import News, Surge, ToldStory, message_of
from search.monitors.saved import Mark, Monitor, advance_mark, list_monitors
from search.monitors.spikes import Spike
from search.monitors.watching import Watch
from search.service import Service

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


def check_monitors(
    service: Service, webhook: Webhook | None = None, now: datetime | None = None
) -> Iterator[Report]:
    """Deliver what is undelivered, and give a report for each monitor of what is unprinted.

    Stories count as printed only once the caller has asked for the next report.
    """
    return _check(service, webhook, now, printing=True)


def deliver_alerts(
    service: Service, webhook: Webhook | None, now: datetime | None = None
) -> Iterator[Report]:
    """Like `check_monitors`, but leaves the stories to be printed. With no channel they wait."""
    return _check(service, webhook, now, printing=False)


def _check(
    service: Service, webhook: Webhook | None, now: datetime | None, printing: bool
) -> Iterator[Report]:
    lease = Lease(service.store, "monitor-check")
    with lease.hold() as turn:
        latest = Lease(service.store, "write").last_finished()
        monitors = list_monitors(service)
        own: defaultdict[str, list[Channel]] = defaultdict(list)
        for channel in channels_of(service.store, [each.id for each in monitors]):
            own[channel.monitor_id].append(channel)
        round_ = _Round(service, lambda: lease.confirm(turn))
        if not printing:  # Where a bot's rate holds some back, they go first next time.
            monitors.sort(key=lambda monitor: monitor.delivered)
        for monitor in monitors:
            lease.confirm(turn)  # Also ends the check when the engine has gone away.
            to = destinations(service, monitor, own[monitor.id], webhook)
            behind = [each for each in to if each.delivered < latest]
            unprinted = printing and monitor.reported < latest
            # The pages show surges too, so a monitor needs no channel to look for them.
            unwatched = monitor.alerts.watches_spikes and monitor.watched < latest
            if not (behind or unprinted or unwatched):
                yield Report(monitor, [])
                continue
            report, until = round_.visit(monitor, behind, unprinted, now)
            yield report
            if until > monitor.reported:
                round_.advance(monitor, "reported", until)


@dataclass
class _Round:
    service: Service
    confirm: Callable[[], None]
    outages: Outages = field(default_factory=Outages)

    def visit(
        self, monitor: Monitor, behind: list[Destination], unprinted: bool, now: datetime | None
    ) -> tuple[Report, int]:
        """The report, and the mark that printing it earns."""
        news, until, wait = News(), 0, 0.0
        failure: Exception | None = None
        try:
            watch = Watch.of(self.service, monitor, now)
            if unprinted:
                news, until = watch.everything_after(monitor.reported), watch.turn
            for to in behind:
                try:
                    self._deliver(watch, to)
                except RateReached as reached:
                    wait = max(wait, reached.seconds)
                except DeliveryFailed as error:
                    failure = error
        except (EngineError, InputError) as error:
            failure = error
        except Exception as error:
            _log.exception("The check of the monitor %s failed.", monitor.id)
            failure = error
        return Report(monitor, news.stories, failure, news.surges, news.volume, wait), until

    def advance(self, monitor: Monitor, which: Mark, mark: int) -> None:
        with suppress(NotFound):
            advance_mark(self.service, monitor.id, which, mark)

    def _deliver(self, watch: Watch, to: Destination) -> None:
        """The mark moves only once the channel has taken the news, so a failure loses none."""
        told = told_until(self.service.store, to)
        if (news := watch.due_after(told)) is None:
            return
        mark = self._sent(watch, to, told, news) if news else watch.turn
        if to.channel_id != DEFAULT_CHANNEL:
            advance_channel(self.service.store, to.channel_id, mark)
        # Also for a channel of its own, or the webhook would repeat it all once that is removed.
        self.advance(watch.monitor, "delivered", mark)

    def _sent(self, watch: Watch, to: Destination, after: int, news: News) -> int:
        with self.outages.minding(to.sender):
            self.confirm()  # After a pause, another process may have delivered it.
            message = message_of(watch.monitor, news, self.service.public_url)
            return deliver(self.service.store, to, str(after), message, watch.turn).covers
