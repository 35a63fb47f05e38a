"""Reporting each monitor's new stories once."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.lease import Lease
from search.monitors.saved import Monitor, advance_mark, list_monitors
from search.monitors.webhook import DeliveryFailed, Webhook
from search.paging.results import SearchHit, hit_of, walk
from search.service import Service


@dataclass(frozen=True)
class Report:
    monitor: Monitor
    stories: list[SearchHit]
    failure: DeliveryFailed | None = None


def check_monitors(service: Service, webhook: Webhook | None = None) -> Iterator[Report]:
    """A report for each monitor.

    Stories count as reported only once the webhook has taken them and the caller has asked for
    the next report. After any failure they are reported again, rather than lost.
    """
    with Lease(service.store, "monitor-check").hold():
        for monitor in list_monitors(service):
            search = monitor.plan.search(new_after=monitor.reported)
            ranking, batches = walk(service, search)
            stories = [
                hit_of(each, ranking.highlighter, ranking) for batch in batches for each in batch
            ]
            try:
                if webhook and stories:
                    webhook.deliver(monitor, stories)
            except DeliveryFailed as failure:
                yield Report(monitor, stories, failure)
            else:
                yield Report(monitor, stories)
                advance_mark(service, monitor.id, "reported", ranking.snapshot.turn)
