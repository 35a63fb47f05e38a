"""One look at a monitor, on one snapshot: what is new after a mark, and whether it is due."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Self

from corpus.errors import NotFound
from engine.records import Records
from search.monitors.news import News, ToldStory, new_stories, told_spikes
from search.monitors.saved import Monitor, advance_mark
from search.monitors.spikes import Spike, spikes_of
from search.monitors.surges import new_surges
from search.monitors.volume import high_volume
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

_LONGEST_LATE = timedelta(days=1)


@dataclass(frozen=True)
class Watch:
    service: Service
    monitor: Monitor
    matches: Ranking
    spikes: list[Spike]
    _found: dict[Search, list[ToldStory]] = field(default_factory=dict)
    """The marks are mostly the same, and then one search serves them all."""

    @classmethod
    def of(cls, service: Service, monitor: Monitor, now: datetime | None) -> Self:
        """Spikes are stored as they are found, since a channel may hear of them hours later."""
        rules = monitor.alerts
        spikes = spikes_of(service.store, monitor.id) if rules.watches_spikes else []

        def read(matches: Ranking) -> tuple[Ranking, list[Spike]]:
            if not rules.watches_spikes:
                matches.total([{"match_none": {}}])  # A snapshot that is lost is replaced here.
                return matches, []
            return matches, _new_spikes(matches, monitor, spikes)

        matches, found = on_latest(service, monitor.search(), read, now)
        if rules.watches_spikes:
            if found:
                Records(service.store, Spike).put(*found)
            with suppress(NotFound):
                advance_mark(service, monitor.id, "watched", matches.snapshot.turn)
        return cls(service, monitor, matches, [*spikes, *found])

    @property
    def turn(self) -> int:
        return self.matches.snapshot.turn

    def everything_after(self, mark: int) -> News:
        return replace(self._spikes_after(mark), stories=self._stories(self.monitor.search(mark)))

    def due_after(self, mark: int) -> News | None:
        """What the rules select. None while it must wait for quiet hours or a digest."""
        rules, spikes = self.monitor.alerts, self._spikes_after(mark)
        if rules.is_quiet(self.matches.now) and not (spikes and rules.spikes_break_quiet):
            return None
        if (search := rules.narrowed(self.monitor.search(mark))) is None:
            return spikes
        if rules.digest_minutes and not spikes and self._awaits_digest(search):
            return None
        return replace(spikes, stories=self._stories(search))

    def _awaits_digest(self, search: Search) -> bool:
        new, last = self._ranking(search), self.monitor.alerts.last_digest(self.matches.now)
        # A turn is a time in milliseconds.
        ripe = {"range": {"arrived": {"lt": round(last.timestamp() * 1000)}}}
        return new.total() > 0 and new.total([ripe]) == 0

    def _spikes_after(self, mark: int) -> News:
        untold = [each for each in self.spikes if each.turn > mark]
        return told_spikes(self.matches, self.monitor, untold, self.service.public_url)

    def _stories(self, search: Search) -> list[ToldStory]:
        if search not in self._found:
            self._found[search] = new_stories(self._ranking(search), self.service.public_url)
        return self._found[search]

    def _ranking(self, search: Search) -> Ranking:
        return self.matches.changed(**dict(search))


def _new_spikes(matches: Ranking, monitor: Monitor, earlier: list[Spike]) -> list[Spike]:
    """If any match has arrived since the monitor last looked."""
    fresh = {"range": {"arrived": {"gt": monitor.watched}}}
    first = matches.aggregate({"first": {"min": {"field": "arrived"}}}, [fresh])["first"]["value"]
    if first is None:
        return []
    # A check that runs late looks back to the arrival.
    arrival = max(datetime.fromtimestamp(first / 1000, UTC), matches.now - _LONGEST_LATE)
    return [
        *new_surges(matches, monitor, min(arrival, matches.now), earlier),
        *high_volume(matches, monitor, earlier),
    ]
