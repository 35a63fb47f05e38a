"""How a monitor stands: what is new, its trend, and what surges."""

from datetime import timedelta

from pydantic import Field

from search.analysis.timeline import Period, timeline
from search.monitors.news import Surge, told_spikes
from search.monitors.saved import Monitor
from search.monitors.spikes import spikes_of
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.service import Service

TREND_DAYS = 14


class MonitorStatus(Monitor):
    query: str
    new_stories: int = Field(description="Stories that are new since the last look.")
    latest: int = Field(description="The mark that says that all of those have been seen.")
    trend: list[Period] = Field(description="Matches on each of the last 14 days.")
    surges: list[Surge] = Field(default=[], description="Those that were found in the last day.")


def status_of(service: Service, monitor: Monitor) -> MonitorStatus:
    def read(new: Ranking) -> MonitorStatus:
        first_day = new.now.date() - timedelta(days=TREND_DAYS - 1)
        days = {"since": first_day.isoformat(), "until": new.now.date().isoformat()}
        recent = new.changed(new_after=0, **days)
        return MonitorStatus(
            **dict(monitor),
            query=new.search.q,
            new_stories=count(new).results,
            latest=new.snapshot.turn,
            trend=timeline(recent).periods,
            surges=_surges(service, monitor, recent),
        )

    return on_latest(service, monitor.search(new_after=monitor.seen), read)


def _surges(service: Service, monitor: Monitor, recent: Ranking) -> list[Surge]:
    if not monitor.alerts.surge:
        return []
    of_today = spikes_of(service.store, monitor.id, since=recent.now - timedelta(days=1))
    return told_spikes(recent, monitor, of_today, service.public_url).surges
