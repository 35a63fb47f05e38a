"""Telling of each monitor's new stories once on the terminal, and once through its channel."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from corpus.errors import InputError, NotFound
from engine.errors import EngineError
from engine.lease import Lease
from search.monitors.saved import Monitor, advance_mark, list_monitors
from search.monitors.webhook import DeliveryFailed, Webhook
from search.paging.results import SearchHit, hit_of, walk
from search.service import Service

_log = logging.getLogger("tingchao.monitors")


@dataclass(frozen=True)
class Report:
    monitor: Monitor
    stories: list[SearchHit]
    failure: Exception | None = None


@dataclass(frozen=True)
class _News:
    stories: list[SearchHit]
    until: int


def check_monitors(service: Service, webhook: Webhook | None = None) -> Iterator[Report]:
    """Deliver what is undelivered, and give a report for each monitor of what is unprinted.

    Stories count as printed only once the caller has asked for the next report.
    """
    return _check(service, webhook, printing=True)


def deliver_alerts(service: Service, webhook: Webhook | None) -> Iterator[Report]:
    """Like `check_monitors`, but leaves the stories to be printed. With no channel they wait."""
    return _check(service, webhook, printing=False) if webhook else iter(())


def _check(service: Service, webhook: Webhook | None, printing: bool) -> Iterator[Report]:
    lease = Lease(service.store, "monitor-check")
    with lease.hold() as turn:
        latest = Lease(service.store, "write").last_finished()
        for monitor in list_monitors(service):
            lease.confirm(turn)  # Also ends the check when the engine has gone away.
            # The two marks are mostly the same, and then one search serves both.
            news_after = cache(partial(_news, service, monitor, latest))
            unprinted = _News([], monitor.reported)
            failure: Exception | None = None
            try:
                if printing:
                    unprinted = news_after(monitor.reported)
                if webhook:
                    undelivered = news_after(monitor.delivered)
                    _deliver(service, monitor, webhook, undelivered, lambda: lease.confirm(turn))
            except (DeliveryFailed, EngineError, InputError) as error:
                failure = error
            except Exception as error:
                _log.exception("The check of the monitor %s failed.", monitor.id)
                failure = error
            yield Report(monitor, unprinted.stories, failure)
            if unprinted.until > monitor.reported:
                with suppress(NotFound):
                    advance_mark(service, monitor.id, "reported", unprinted.until)


def _news(service: Service, monitor: Monitor, latest: int, mark: int) -> _News:
    if mark >= latest:
        return _News([], mark)
    ranking, batches = walk(service, monitor.plan.search(new_after=mark))
    stories = [hit_of(each, ranking.highlighter, ranking) for batch in batches for each in batch]
    return _News(stories, ranking.snapshot.turn)


def _deliver(
    service: Service, monitor: Monitor, webhook: Webhook, news: _News, confirm: Callable[[], None]
) -> None:
    """The mark moves only once the channel has taken the stories, so a failure loses none."""
    if news.stories:
        confirm()  # After a pause, another process may have delivered them.
        webhook.deliver(monitor, news.stories)
    if news.until > monitor.delivered:
        with suppress(NotFound):
            advance_mark(service, monitor.id, "delivered", news.until)
