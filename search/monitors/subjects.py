"""Monitors and plain queries as the subjects of a comparison."""

from collections.abc import Iterable

from search.analysis.voices import Subject
from search.monitors.saved import find_monitor
from search.query.criteria import Search
from search.service import Service


def subjects_of(
    service: Service, monitor_ids: Iterable[str], queries: Iterable[str]
) -> list[Subject]:
    """Without repeats, or a form's empty fields."""
    monitors = [find_monitor(service, each) for each in dict.fromkeys(monitor_ids) if each]
    typed = filter(None, dict.fromkeys(map(str.strip, queries)))
    return [
        *(Subject(each.plan.name, each.search()) for each in monitors),
        *(Subject(each, Search(q=each, sort="newest")) for each in typed),
    ]
