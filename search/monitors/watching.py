"""One look at a monitor, on one snapshot: what is new after a mark, and whether it is due."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from corpus.errors import NotFound
from engine.records import Records
from search.monitors.news import News, ToldStory, new_stories, told_spikes
from search.monitors.saved import Monitor, advance_mark
from search.monitors.spikes import Spike, new_spikes
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service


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
        records, rules = Records(service.store, Spike), monitor.alerts
        spikes = records.holding("monitor_id", [monitor.id]) if rules.watches_spikes else []

        def read(matches: Ranking) -> tuple[Ranking, list[Spike]]:
            if not rules.watches_spikes:
                matches.total([{"match_none": {}}])  # A snapshot that is lost is replaced here.
                return matches, []
            return matches, new_spikes(matches, monitor, spikes)

        matches, found = on_latest(service, monitor.search(), read, now)
        if rules.watches_spikes:
            if found:
                records.put(*found)
            with suppress(NotFound):
                advance_mark(service, monitor.id, "watched", matches.snapshot.turn)
        return cls(service, monitor, matches, [*spikes, *found])

    @property
    def turn(self) -> int:
        return self.matches.snapshot.turn

    def everything_after(self, mark: int) -> News:
        return self._news(self.monitor.search(mark), mark)

    def due_after(self, mark: int) -> News | None:
        """What the rules select. None while it must wait for quiet hours or a digest."""
        rules, now = self.monitor.alerts, self.matches.now
        has_spike = any(each.turn > mark for each in self.spikes)
        if rules.is_quiet(now) and not (has_spike and rules.spikes_break_quiet):
            return None
        search = rules.narrowed(self.monitor.search(mark))
        if search and rules.digest_minutes and not has_spike:
            new = self._ranking(search)
            # A turn is a time in milliseconds.
            ripe = {"range": {"arrived": {"lt": round(rules.last_digest(now).timestamp() * 1000)}}}
            if new.total() and not new.total([ripe]):
                return None
        return self._news(search, mark)

    def _news(self, search: Search | None, mark: int) -> News:
        url = self.service.public_url
        if search and search not in self._found:
            self._found[search] = new_stories(self._ranking(search), url)
        untold = [each for each in self.spikes if each.turn > mark]
        surges, volume = told_spikes(self.matches, self.monitor, untold, url)
        return News(self._found[search] if search else [], surges, volume)

    def _ranking(self, search: Search) -> Ranking:
        return self.matches.changed(**dict(search))
