"""Subjects, monitors and plain queries as the voices of a comparison."""

from collections.abc import Iterable

from indexer.subjects.records import find_subject
from monitoring.monitors import find_monitor
from search.analysis.voices import Compared
from search.query.criteria import Search
from search.service import Service


def to_compare(
    service: Service, subject_ids: Iterable[str], monitor_ids: Iterable[str], queries: Iterable[str]
) -> list[Compared]:
    subjects = [find_subject(service.store, each) for each in _distinct(subject_ids)]
    monitors = [find_monitor(service, each) for each in _distinct(monitor_ids)]
    return [
        *(Compared(each.name, Search(subject=each.id, sort="newest")) for each in subjects),
        *(Compared(each.plan.name, each.search()) for each in monitors),
        *(Compared(each, Search(q=each, sort="newest")) for each in _distinct(queries)),
    ]


def _distinct(texts: Iterable[str]) -> Iterable[str]:
    """Without repeats, or a form's empty fields."""
    return filter(None, dict.fromkeys(map(str.strip, texts)))
