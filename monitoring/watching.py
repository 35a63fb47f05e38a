"""One look at a monitor, on one snapshot: what is new after a mark, and whether it is due."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Self

from engine.clock import moment_of, turn_at
from engine.connection import Json
from engine.records import Records
from indexer.subjects.records import Subject
from indexer.subjects.verdicts import among
from monitoring.monitors import Monitor
from monitoring.news import News, ToldStory, new_stories, told_spikes
from monitoring.spikes import Spike, spikes_of
from monitoring.surges import high_volume, new_surges
from search.paging.coverage import pending_of
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.novelty import STAMPS, changed_after, stories_among
from search.query.subjects import waiting_for
from search.service import Service
from search.subjects.judging import ARTICLES_A_TURN, judge_now

_LONGEST_LATE = timedelta(days=1)


@dataclass(frozen=True)
class Watch:
    service: Service
    monitor: Monitor
    view: Ranking
    """Any search on the snapshot. The monitor's own are run beside it."""
    spikes: list[Spike]
    found: dict[Search, list[ToldStory]] = field(default_factory=dict)
    """New stories, as far as they are known. Marks are mostly the same, and share a search."""

    @classmethod
    def of(
        cls, service: Service, monitor: Monitor, now: datetime | None, mark: int | None = None
    ) -> Self:
        """Spikes are stored as they are found, since a channel may hear of them hours later.

        The caller then moves the mark `watched` up to its `turn`.
        `mark` is the earliest after which it will be asked for news, if not that of its spikes.
        """
        rules = monitor.alerts
        spikes = spikes_of(service.store, monitor.id) if rules.watches_spikes else []

        def read(matches: Ranking) -> tuple[Ranking, list[Spike]] | list[str]:
            if waiting := _unjudged_after(matches, monitor.watched if mark is None else mark):
                return waiting
            if not rules.watches_spikes:
                matches.total([{"match_none": {}}])  # A snapshot that is lost is replaced here.
                return matches, []
            return matches, _new_spikes(matches, monitor, spikes)

        while isinstance(answer := on_latest(service, monitor.search(), read, now), list):
            judge_now(service.store, answer)
        matches, found = answer
        Records(service.store, Spike).put(*found)
        return cls(service, monitor, matches, [*spikes, *found])

    @property
    def turn(self) -> int:
        return self.view.snapshot.turn

    def everything_after(self, mark: int) -> News:
        return replace(self._spikes_after(mark), stories=self._stories(self.monitor.search(mark)))

    def due_after(self, mark: int) -> News | None:
        """What the rules select. None while it must wait for quiet hours or a digest."""
        rules, spikes = self.monitor.alerts, self._spikes_after(mark)
        if rules.is_quiet(self.view.now) and not (spikes and rules.spikes_break_quiet):
            return None
        if (search := rules.narrowed(self.monitor.search(mark))) is None:
            return spikes
        if rules.digest_minutes and not spikes and self._awaits_digest(search):
            return None
        return replace(spikes, stories=self._stories(search))

    def _awaits_digest(self, search: Search) -> bool:
        if self.found.get(search) == []:
            return False
        new, last = self.view.beside(search), self.monitor.alerts.last_digest(self.view.now)
        turns = {"gt": search.new_after, "lt": turn_at(last)}
        ripe = {"bool": {"should": [{"range": {stamp: turns}} for stamp in STAMPS]}}
        return new.total() > 0 and new.total([ripe]) == 0

    def _spikes_after(self, mark: int) -> News:
        if not (untold := [each for each in self.spikes if each.turn > mark]):
            return News()
        matches = self.view.beside(self.monitor.search())
        return told_spikes(matches, self.monitor, untold, self.service.public_url)

    def _stories(self, search: Search) -> list[ToldStory]:
        if search not in self.found:
            self.found[search] = new_stories(self.view.beside(search), self.service.public_url)
        return self.found[search]


def mentioning(subject: Subject) -> Json:
    """The articles that mention it, or may turn out to."""
    return {"bool": {"should": [waiting_for(subject), among(subject.id)]}}


def _unjudged_after(matches: Ranking, mark: int) -> list[str]:
    """Some articles that wait for the subject, in the stories that have changed since the mark.

    Only their mentions tell whether such a story is new, and the mark will not come back for it.
    """
    if not (pending_of(matches) and (focus := matches.resolved.focus)):
        return []
    snapshot, waiting = matches.snapshot, waiting_for(focus.subject)
    for stories in stories_among(snapshot, [changed_after(mark), mentioning(focus.subject)]):
        theirs = {"bool": {"filter": [waiting, {"terms": {"story": stories}}]}}
        answer = snapshot.search({"size": ARTICLES_A_TURN, "query": theirs, "_source": False})
        if hits := answer["hits"]["hits"]:
            return [hit["_id"] for hit in hits]
    return []


def _new_spikes(matches: Ranking, monitor: Monitor, earlier: list[Spike]) -> list[Spike]:
    """If any match has arrived since the monitor last looked."""
    fresh = {"range": {"arrived": {"gt": monitor.watched}}}
    first = matches.aggregate({"first": {"min": {"field": "arrived"}}}, [fresh])["first"]["value"]
    if first is None:
        return []
    # A check that runs late looks back to the arrival.
    arrival = max(moment_of(int(first)), matches.now - _LONGEST_LATE)
    return [
        *new_surges(matches, monitor, min(arrival, matches.now), earlier),
        # The newest are judged first, so until the end any hour would seem unusual.
        *(() if pending_of(matches) else high_volume(matches, monitor, earlier)),
    ]
