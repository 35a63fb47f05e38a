"""What happened: the stories of a search, gathered into topics, with each topic's figures."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from corpus.document import UNDATED, story_id_of
from search.analysis.tallies import Tally, tallies_of
from search.analysis.tones import ToneCounts, tone_counts
from search.paging.counting import count
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.paging.totals import terms_of
from search.query.topic_ids import topic_ids_of
from search.query.topics import MAX_STORIES, TopicStories, topics_among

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
    sources: int = Field(description="Different sources among the articles.")
    first_at: datetime | None
    last_at: datetime | None
    tones: ToneCounts | None = Field(description="Articles; null until an upgrade has ended.")
    trend: list[int] = Field(description="Articles in equal steps from `first_at` to `last_at`.")
    growth: int = Field(
        description="Articles in the last 6 hours of the period, less those in the 6 before."
    )


class Topics(BaseModel):
    topics: list[Topic]
    found: int = Field(description="Topics in all, of which `size` are listed.")
    covered: int = Field(description=f"Stories gathered: the {MAX_STORIES:,} most copied at most.")
    stories: int = Field(description="Stories that match, as `/api/search/count` gives them.")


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
        listed.sort(key=lambda topic: topic.first_at.timestamp() if topic.first_at else UNDATED)
    covered = stories = sum(len(topic.copies) for topic in found)
    if covered == MAX_STORIES:
        stories = max(covered, count(ranking.changed(dedup="story")).results)
    return Topics(topics=listed, found=len(found), covered=covered, stories=stories)


def _found(ranking: Ranking) -> Sequence[TopicStories]:
    """A search within a topic has that one topic, as far as its stories match."""
    if not (whole := ranking.topic):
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
        sources=len(tally.sources),
        first_at=tally.first_at,
        last_at=tally.last_at,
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
    answer = ranking.aggregate(windows, [{"terms": {"story": stories}}])
    gains: Counter[int] = Counter()
    for name, sign in (("recent", 1), ("before", -1)):
        buckets = answer[name]["stories"]["buckets"]
        gains.update({bucket["key"]: sign * bucket["doc_count"] for bucket in buckets})
    return gains
