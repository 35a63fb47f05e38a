"""A plan before it is saved: what it would find, and saving it once."""

from dataclasses import dataclass

from engine.lease import Lease
from search.monitors.plans import Plan
from search.monitors.saved import Monitor, create_monitor, list_monitors
from search.paging.counting import Count, count
from search.paging.results import SearchPage, on_latest, search_page
from search.service import Service

_HITS_SHOWN = 5


@dataclass(frozen=True)
class Preview:
    total: Count
    newest: SearchPage


def preview_of(service: Service, plan: Plan) -> Preview:
    plan.check()
    search = plan.search()
    return Preview(on_latest(service, search, count), search_page(service, search, _HITS_SHOWN))


def create_once(service: Service, plan: Plan) -> Monitor:
    """A form can arrive twice, even at two processes. The same name and plan is one monitor."""
    with Lease(service.store, "new-monitor").hold():
        same = (monitor for monitor in list_monitors(service) if monitor.plan == plan)
        return next(same, None) or create_monitor(service, plan)
