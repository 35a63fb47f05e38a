"""Exact figures for groups of stories, without reading their articles one by one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from engine.connection import Json
from search.analysis.span import moment_at
from search.paging.ranking import Ranking

TREND_STEPS = 16
_CELLS_AT_ONCE = 5_000
_MILLIS_AN_HOUR = 3_600_000


@dataclass
class Tally:
    articles: int = 0
    sources: set[str] = field(default_factory=set)
    by_hour: Counter[int] = field(default_factory=Counter)
    tones: Counter[str] = field(default_factory=Counter)
    first_at: datetime | None = None
    last_at: datetime | None = None

    def add(self, cell: Json, zone: tzinfo | None) -> None:
        key, articles = cell["key"], cell["doc_count"]
        self.articles += articles
        self.tones[key["tone"]] += articles
        if key["source"]:
            self.sources.add(key["source"])
        if key["hour"] is not None:
            self.by_hour[key["hour"] // _MILLIS_AN_HOUR] += articles
            first, last = (moment_at(cell["times"][end]).astimezone(zone) for end in ("min", "max"))
            self.first_at = min(first, self.first_at or first)
            self.last_at = max(last, self.last_at or last)

    def trend(self) -> list[int]:
        """Articles in equal steps of whole hours."""
        if not self.by_hour:
            return []
        first, last = min(self.by_hour), max(self.by_hour)
        step = (last - first) // TREND_STEPS + 1
        steps = [0] * ((last - first) // step + 1)
        for hour, articles in self.by_hour.items():
            steps[(hour - first) // step] += articles
        return steps


def tallies_of(ranking: Ranking, groups: Sequence[Sequence[int]]) -> list[Tally]:
    tallies = [Tally() for _ in groups]
    tally_of = {story: tally for tally, each in zip(tallies, groups, strict=True) for story in each}
    for cell in _cells(ranking, list(tally_of)):
        tally_of[cell["key"]["story"]].add(cell, ranking.now.tzinfo)
    return tallies


def _cells(ranking: Ranking, stories: list[int]) -> Iterator[Json]:
    """The matches that share a story, source, tone and hour: a flood is only a few of these."""
    hourly = {"field": "published_at", "fixed_interval": "1h", "missing_bucket": True}
    sources = [
        {"story": {"terms": {"field": "story"}}},
        {"source": {"terms": {"field": "source", "missing_bucket": True}}},
        {"tone": {"terms": {"field": "tone", "missing_bucket": True}}},
        {"hour": {"date_histogram": hourly}},
    ]
    listing: Json = {"size": _CELLS_AT_ONCE, "sources": sources}
    cells = {"composite": listing, "aggs": {"times": {"stats": {"field": "published_at"}}}}
    while True:
        answer = ranking.aggregate({"cells": cells}, [{"terms": {"story": stories}}])["cells"]
        yield from answer["buckets"]
        if len(answer["buckets"]) < _CELLS_AT_ONCE:
            return
        listing["after"] = answer["after_key"]
