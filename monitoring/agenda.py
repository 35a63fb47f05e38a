"""What a user's day begins with: the worst stories across the monitors, and their own tasks.

Two requests tell which subjects have bad news and which monitors have flags. A monitor with
neither costs nothing more.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from more_itertools import unique_everseen
from pydantic import BaseModel, Field

from indexer.subjects.records import list_subjects
from indexer.subjects.verdicts import toned
from monitoring.monitors import Monitor, list_monitors
from search.paging.coverage import pending_on
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.paging.risks import harms_by
from search.query.criteria import Search
from search.query.flags import monitors_with_flags
from search.query.novelty import stories_among
from search.service import Service

TODAY = "24h"
MAX_LISTED = 100
_STILL_OPEN = ("important", "none")


class AgendaItem(BaseModel):
    monitor_id: str
    monitor_name: str
    subject: str = Field(description="The id of the monitor's subject, or empty.")
    subject_name: str
    hit: SearchHit = Field(description="With a subject, the story's worst copy.")


class Agenda(BaseModel):
    risks: list[AgendaItem] = Field(description="Worst first; a story once for each subject.")
    risks_in_all: int
    assigned: list[AgendaItem] = Field(description="Not handled yet; the last acted on first.")
    assigned_in_all: int
    pending: int = Field(description="Articles still to be judged. Above 0, `risks` is partial.")
    with_subject: int = Field(description="The monitors that `risks` covers.")
    without_subject: int = Field(description="Those that watch only words, and have no risks.")


class _Found(NamedTuple):
    order: Any
    monitor: Monitor
    among: Ranking
    story: int


def agenda_of(service: Service, assignee: str = "", since: str = TODAY, size: int = 10) -> Agenda:
    """Risks are those published since then. A story stays assigned however old it is."""
    subjects = {each.id: each for each in list_subjects(service.store)}
    # A monitor whose subject is gone says so in its status.
    monitors = [each for each in list_monitors(service) if each.plan.subject in ("", *subjects)]
    with_subject = [each for each in monitors if each.plan.subject]
    watched = {each.plan.subject for each in with_subject}
    flagged = monitors_with_flags(service.store, [each.id for each in monitors if assignee])

    def read(today: Ranking) -> Agenda:
        found = sorted(_risks(today, with_subject), key=lambda each: each.order)
        risks = [*unique_everseen(found, lambda each: (each.monitor.plan.subject, each.story))]
        tasks = _assigned(today, [each for each in monitors if each.id in flagged], assignee)
        assigned = sorted(tasks, key=lambda each: each.order, reverse=True)
        return Agenda(
            risks=_items(risks[:size]),
            risks_in_all=len(risks),
            assigned=_items(assigned[:size]),
            assigned_in_all=len(assigned),
            pending=sum(pending_on(today.snapshot, subjects[each]) for each in watched),
            with_subject=len(with_subject),
            without_subject=len(monitors) - len(with_subject),
        )

    return on_latest(service, Search(since=since, sort="newest"), read)


def _risks(today: Ranking, monitors: Sequence[Monitor]) -> Iterator[_Found]:
    if not monitors:
        return
    negative = {each.plan.subject: toned("negative", each.plan.subject) for each in monitors}
    by_subject = today.aggregate({"all": {"filters": {"filters": negative}}})["all"]["buckets"]
    for monitor in monitors:
        subject_id, tones = monitor.plan.subject, monitor.plan.tone or ("negative",)
        if by_subject[subject_id]["doc_count"] and "negative" in tones:
            search = monitor.search(since=today.search.since)
            among = today.beside(search.model_copy(update={"tone": ("negative",)}))
            for story, harm in harms_by("story", among.snapshot, among.query(), subject_id).items():
                yield _Found((-harm.risk, harm.newest, story), monitor, among, story)


def _assigned(today: Ranking, monitors: Sequence[Monitor], assignee: str) -> Iterator[_Found]:
    for monitor in monitors:
        theirs = {"assignee": assignee, "flag": _STILL_OPEN}
        among = today.beside(monitor.search().model_copy(update=theirs))
        if (flags := among.flags) and any(t.assignee == assignee for t in flags.triage.values()):
            for stories in stories_among(among.snapshot, [among.query()]):
                for story in stories:
                    yield _Found(flags.of(story).history[-1].at, monitor, among, story)


def _items(found: Sequence[_Found]) -> list[AgendaItem]:
    stories: dict[Ranking, list[int]] = defaultdict(list)
    for each in found:
        stories[each.among].append(each.story)
    hits = {among: hits_of_stories(among, own, worst=True) for among, own in stories.items()}
    return [
        AgendaItem(
            monitor_id=monitor.id,
            monitor_name=monitor.plan.name,
            subject=monitor.plan.subject,
            subject_name=focus.subject.name if (focus := among.resolved.focus) else "",
            hit=next(hits[among]),
        )
        for _, monitor, among, _ in found
    ]
