"""What happened: the stories of a search, gathered into topics, with each topic's figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from corpus.dates import as_known, day_of, latest_possible
from corpus.document import UNDATED, story_id_of
from corpus.outlets.directory import Directory
from engine.connection import Json
from search.analysis.span import moment_at, suits_hours
from search.analysis.tones import ToneCounts, tone_counts, tone_terms
from search.paging.counting import count
from search.paging.coverage import Pending, pending_of
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.paging.totals import terms_of
from search.query.doubts import QueryWarnings, warnings_about
from search.query.filters import TIMED
from search.query.outlets.entries import directory_of
from search.query.topic_stories import MAX_STORIES, TopicStories, topic_ids_of, topics_among

TREND_STEPS = 16
_CELLS_AT_ONCE = 5_000
_MILLIS_AN_HOUR = 3_600_000


class Published(NamedTuple):
    at: datetime
    date_only: bool


@dataclass
class Tally:
    articles: int = 0
    outlets: set[str] = field(default_factory=set)
    by_hour: Counter[int] = field(default_factory=Counter)
    """Without the articles that have only a date."""
    by_day: Counter[int] = field(default_factory=Counter)
    tones: Counter[str] = field(default_factory=Counter)
    first: Published | None = None
    last: Published | None = None

    def add(self, cell: Json, zone: tzinfo, directory: Directory) -> None:
        key, articles = cell["key"], cell["doc_count"]
        self.articles += articles
        self.tones[key["tone"]] += articles
        if key["source"]:
            self.outlets.add(directory.placing(key["source"]).outlet)
        if key["hour"] is None:
            return
        first, last = (
            Published(moment_at(cell["times"][end]).astimezone(zone), bool(key["date_only"]))
            for end in ("min", "max")
        )
        self.by_day[day_of(*first, zone).toordinal()] += articles
        if not first.date_only:
            self.by_hour[key["hour"] // _MILLIS_AN_HOUR] += articles
        # At both ends, a time of day says more than that day's date alone.
        self.first = min(first, self.first or first, key=lambda each: latest_possible(*each))
        self.last = max(last, self.last or last, key=lambda each: (each.at, not each.date_only))

    def trend(self) -> list[int]:
        """Articles in equal steps of whole hours, or else of whole days."""
        if not (dated := self.by_day.total()):
            return []
        counts = self.by_hour if suits_hours(dated - self.by_hour.total(), dated) else self.by_day
        first, last = min(counts), max(counts)
        step = (last - first) // TREND_STEPS + 1
        steps = [0] * ((last - first) // step + 1)
        for place, articles in counts.items():
            steps[(place - first) // step] += articles
        return steps


def tallies_of(ranking: Ranking, groups: Sequence[Sequence[int]]) -> list[Tally]:
    tallies = [Tally() for _ in groups]
    tally_of = {story: tally for tally, each in zip(tallies, groups, strict=True) for story in each}
    directory = directory_of(ranking.snapshot.store)
    for cell in _cells(ranking, list(tally_of)):
        tally_of[cell["key"]["story"]].add(cell, ranking.now.tzinfo or UTC, directory)
    return tallies


def _cells(ranking: Ranking, stories: list[int]) -> Iterator[Json]:
    """The matches that share a story, source, tone and hour: a flood is only a few of these."""
    hourly = {"field": "published_at", "fixed_interval": "1h", "missing_bucket": True}
    tone_field, tones = tone_terms(ranking)
    sources = [
        {"story": {"terms": {"field": "story"}}},
        {"source": {"terms": {"field": "source", "missing_bucket": True}}},
        {"tone": {"terms": {"field": tone_field, "missing_bucket": True}}},
        {"date_only": {"terms": {"field": "date_only", "missing_bucket": True}}},
        {"hour": {"date_histogram": hourly}},
    ]
    listing: Json = {"size": _CELLS_AT_ONCE, "sources": sources}
    cells = {"composite": listing, "aggs": {"times": {"stats": {"field": "published_at"}}}}
    while True:
        answer = ranking.aggregate({"cells": cells}, [{"terms": {"story": stories}}])["cells"]
        for cell in answer["buckets"]:
            if (term := cell["key"]["tone"]) in tones:  # Other subjects' mentions are listed too.
                yield cell | {"key": cell["key"] | {"tone": tones[term]}}
        if len(answer["buckets"]) < _CELLS_AT_ONCE:
            return
        listing["after"] = answer["after_key"]


MAX_TOPICS = 5_000
GROWTH_HOURS = 6

Order = Literal["size", "time", "growth"]


class Topic(BaseModel):
    id: str = Field(description="As the `topic` of a search, it gives this topic's stories.")
    lead: SearchHit = Field(description="The story whose headline says it best.")
    words: list[str] = Field(description="What tells it from the search's other topics.")
    story_ids: list[str]
    stories: int
    articles: int
    sources: int = Field(description="Different outlets among the articles.")
    first_at: datetime | None
    last_at: datetime | None
    first_date_only: bool = Field(default=False, description="Its time of day is not known.")
    last_date_only: bool = False
    tones: ToneCounts | None = Field(description="Articles; null until an upgrade has ended.")
    trend: list[int] = Field(description="Articles in equal steps from `first_at` to `last_at`.")
    growth: int = Field(
        description="Articles in the last 6 hours of the period, less those in the 6 before."
    )

    def known_ends(self) -> dict[str, date | datetime]:
        """`first_at` and `last_at` as they are shown, if it has them."""
        ends = {
            "first_at": (self.first_at, self.first_date_only),
            "last_at": (self.last_at, self.last_date_only),
        }
        return {
            name: as_known(at, date_only, at.tzinfo or UTC)
            for name, (at, date_only) in ends.items()
            if at
        }


class Topics(BaseModel):
    topics: list[Topic]
    found: int = Field(description="Topics in all, of which `size` are listed.")
    covered: int = Field(description=f"Stories gathered: the {MAX_STORIES:,} most copied at most.")
    stories: int = Field(description="Stories that match, as `/api/search/count` gives them.")
    pending: Pending = None
    warnings: QueryWarnings = []


def topics(ranking: Ranking, size: int = 30, order: Order = "size") -> Topics:
    """The largest topics, by size or in order of time; or those that are growing fastest."""
    found = _found(ranking)
    gains = _gains(ranking, [story for topic in found for story in topic.copies])

    def growth_of(topic: TopicStories) -> int:
        return sum(gains[story] for story in topic.copies)

    ranked = sorted(found, key=lambda each: (-sum(each.copies.values()), -len(each.copies)))
    if order == "growth":
        ranked.sort(key=growth_of, reverse=True)
    shown = ranked[:size]
    leads = list(hits_of_stories(ranking, [topic.lead for topic in shown]))
    ids = topic_ids_of((lead.id for lead in leads), ranking.search)
    tallies = tallies_of(ranking, [list(topic.copies) for topic in shown])
    listed = [
        _described(ranking, topic, topic_id, lead, tally, growth_of(topic))
        for topic, topic_id, lead, tally in zip(shown, ids, leads, tallies, strict=True)
    ]
    if order == "time":
        listed.sort(key=_beginning)
    covered = stories = sum(len(topic.copies) for topic in found)
    if covered == MAX_STORIES:
        stories = max(covered, count(ranking.changed(dedup="story")).results)
    return Topics(
        topics=listed,
        found=len(found),
        covered=covered,
        stories=stories,
        pending=pending_of(ranking),
        warnings=warnings_about(ranking.search.q),
    )


def _beginning(topic: Topic) -> float:
    at = topic.first_at
    return latest_possible(at, topic.first_date_only).timestamp() if at else UNDATED


def _found(ranking: Ranking) -> Sequence[TopicStories]:
    """A search within a topic has that one topic, as far as its stories match."""
    if not (whole := ranking.resolved.topic):
        return topics_among(ranking.snapshot, ranking.query())
    sizes = ranking.sizes("story", whole.copies)
    copies = {story: sizes[story] for story in whole.copies if story in sizes}
    return [TopicStories(copies, whole.words)] if copies else []


def _described(
    ranking: Ranking, topic: TopicStories, topic_id: str, lead: SearchHit, tally: Tally, growth: int
) -> Topic:
    return Topic(
        id=ranking.search.topic or topic_id,
        lead=lead,
        words=list(topic.words),
        story_ids=list(map(story_id_of, topic.copies)),
        stories=len(topic.copies),
        articles=tally.articles,
        sources=len(tally.outlets),
        first_at=tally.first.at if tally.first else None,
        last_at=tally.last.at if tally.last else None,
        first_date_only=bool(tally.first and tally.first.date_only),
        last_date_only=bool(tally.last and tally.last.date_only),
        tones=tone_counts(ranking, tally.tones),
        trend=tally.trend(),
        growth=growth,
    )


def _gains(ranking: Ranking, stories: Sequence[int]) -> Counter[int]:
    """Each story's articles in the period's last hours, less those in as many hours before."""
    if not stories:
        return Counter()
    end = min(ranking.search.period(ranking.now)[1] or ranking.now, ranking.now)
    edges = [(end - timedelta(hours=GROWTH_HOURS * back)).isoformat() for back in range(3)]
    windows = {
        name: {
            "filter": {"range": {"published_at": {"gt": edges[back + 1], "lte": edges[back]}}},
            "aggs": {"stories": terms_of("story", len(stories))},
        }
        for back, name in enumerate(("recent", "before"))
    }
    in_either = {"range": {"published_at": {"gt": edges[-1], "lte": edges[0]}}}
    answer = ranking.aggregate(windows, [in_either, {"terms": {"story": stories}}, TIMED])
    gains: Counter[int] = Counter()
    for name, sign in (("recent", 1), ("before", -1)):
        buckets = answer[name]["stories"]["buckets"]
        gains.update({bucket["key"]: sign * bucket["doc_count"] for bucket in buckets})
    return gains
