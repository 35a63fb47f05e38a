"""How a monitor stands, and what a plan would find before it is saved."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from pydantic import Field

from corpus.errors import NotFound
from engine.lease import Lease
from engine.upgrade import UpgradePending
from monitoring.monitors import Monitor, create_monitor, list_monitors, query_of
from monitoring.news import Surge, told_spikes
from monitoring.plans import Plan
from monitoring.spikes import spikes_of
from monitoring.subjects import with_subject
from phrases.fields import Said
from search.analysis.timeline import Period, timeline
from search.paging.counting import Count, count
from search.paging.coverage import Pending, pending_of
from search.paging.ranking import Ranking
from search.paging.results import SearchPage, on_latest, search_page
from search.service import Service

TREND_DAYS = 14


class MonitorStatus(Monitor):
    query: str = Field(description="The plan's words, and its subject's names.")
    subject_name: str = ""
    pending: Pending = None
    new_stories: int = Field(description="Stories that are new since the last look.")
    latest: int = Field(description="The mark that says that all of those have been seen.")
    trend: list[Period] = Field(description="Matches on each of the last 14 days.")
    surges: list[Surge] = Field(default=[], description="Those that were found in the last day.")
    problem: Said | None = Field(default=None, description="In a list: why it cannot be run.")


def status_of(service: Service, monitor: Monitor) -> MonitorStatus:
    def read(new: Ranking) -> MonitorStatus:
        first_day = new.now.date() - timedelta(days=TREND_DAYS - 1)
        days = {"since": first_day.isoformat(), "until": new.now.date().isoformat()}
        recent = new.changed(new_after=0, **days)
        subject = new.resolved.focus.subject if new.resolved.focus else None
        return MonitorStatus(
            **dict(monitor),
            query=query_of(monitor.plan, subject),
            subject_name=subject.name if subject else "",
            pending=pending_of(new),
            new_stories=count(new).results,
            latest=new.snapshot.turn,
            trend=timeline(recent).periods,
            surges=_surges(service, monitor, recent),
        )

    return on_latest(service, monitor.search(new_after=monitor.seen), read)


def listed_status_of(service: Service, monitor: Monitor) -> MonitorStatus:
    """A monitor whose subject is gone says so, and keeps no other from being listed."""
    try:
        return status_of(service, monitor)
    except NotFound as error:
        nothing = {"new_stories": 0, "latest": monitor.seen, "trend": []}
        stated = {"query": monitor.plan.query(), "problem": str(error)}
        return MonitorStatus.model_validate(dict(monitor) | nothing | stated)


def _surges(service: Service, monitor: Monitor, recent: Ranking) -> list[Surge]:
    if not monitor.alerts.surge:
        return []
    of_today = spikes_of(service.store, monitor.id, since=recent.now - timedelta(days=1))
    return told_spikes(recent, monitor, of_today, service.public_url).surges


_HITS_SHOWN = 5


@dataclass(frozen=True)
class Preview:
    total: Count
    newest: SearchPage


def preview_of(service: Service, plan: Plan) -> Preview:
    plan.check()
    search = plan.search()
    return Preview(on_latest(service, search, count), search_page(service, search, _HITS_SHOWN))


def create_once(service: Service, plan: Plan, by_subject: bool = False) -> Monitor:
    """A form can arrive twice, even at two processes. The same name and plan is one monitor."""
    if by_subject:
        with suppress(UpgradePending):  # It then watches the words, and offers the change later.
            plan = with_subject(service, plan)
    with Lease(service.store, "new-monitor").hold():
        same = (monitor for monitor in list_monitors(service) if monitor.plan == plan)
        return next(same, None) or create_monitor(service, plan)
