"""What a monitor has to tell since a mark, and the message that tells it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from urllib.parse import urlencode

from more_itertools import chunked
from pydantic import BaseModel, Field

from engine.connection import Json
from search.channels.message import Entry, Message
from search.monitors.saved import Monitor
from search.monitors.spikes import Spike, last_by_story
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.query.novelty import stories_among

_HEADLINE_CHARS = 80
_STORIES_AT_ONCE = 2_000


class Publisher(BaseModel):
    id: str
    source: str | None = None
    author: str | None = None
    url: str | None = None
    published_at: datetime | None = None


class ToldStory(SearchHit):
    """The story's earliest match."""

    first_publisher: Publisher = Field(description="Its earliest article, matching or not.")
    link: str = Field(description="The story's page.")


class Surge(ToldStory):
    gained: int = Field(description="Copies that were published within the window.")
    minutes: int


@dataclass(frozen=True)
class News:
    stories: list[ToldStory] = field(default_factory=list)
    surges: list[Surge] = field(default_factory=list)
    volume: Spike | None = None

    def __bool__(self) -> bool:
        return bool(self.stories or self.surges or self.volume)


def new_stories(ranking: Ranking, public_url: str) -> list[ToldStory]:
    """All of a search for new stories, newest first."""
    stories = [*chain.from_iterable(stories_among(ranking.snapshot, [ranking.query()]))]
    told = _told(ranking, stories, public_url)
    return sorted(told, key=lambda s: -s.published_at.timestamp() if s.published_at else 0)


def told_spikes(
    ranking: Ranking, monitor: Monitor, spikes: Sequence[Spike], public_url: str
) -> News:
    """The latest of each story that still matches, and of the volume."""
    latest = last_by_story(ranking, spikes)
    matching = ranking.sizes("story", latest) if latest else {}
    stories = sorted(matching, key=lambda story: -latest[story].peak)
    surges = [
        Surge(**dict(told), gained=latest[story].peak, minutes=monitor.alerts.surge_minutes)
        for story, told in zip(stories, _told(ranking, stories, public_url), strict=True)
    ]
    volume = next((each for each in reversed(spikes) if not each.article_id), None)
    return News(surges=surges, volume=volume)


def message_of(monitor: Monitor, news: News, public_url: str) -> Message:
    headings, entries, volume = [], [], None
    if news.volume:
        volume = news.volume.model_dump(mode="json", include={"articles", "usual", "since", "at"})
        # It may be told hours later, after quiet hours.
        hour = f"{news.volume.since:%m-%d %H:%M} 起 1 小时内"
        words = f"声量异常：{hour} {news.volume.articles} 篇，平时约 {news.volume.usual:.0f} 篇"
        headings.append("声量异常")
        entries.append(Entry(words, (f"{public_url}/monitors/{monitor.id}",)))
    if news.surges:
        headings.append(f"{len(news.surges)} 条快速传播")
        entries += [_entry(f"【{s.minutes} 分钟内 {s.gained} 篇】", s) for s in news.surges]
    if news.stories:
        headings.append(f"{len(news.stories)} 条新内容")
        most_copied = sorted(news.stories, key=lambda story: -story.copies)
        entries += [_entry(f"{place}. ", story) for place, story in enumerate(most_copied, 1)]
    payload = {
        "monitor": {"id": monitor.id, "name": monitor.plan.name},
        "new_stories": len(news.stories),
        "stories": [each.model_dump(mode="json") for each in news.stories],
        "surges": [each.model_dump(mode="json") for each in news.surges],
        "volume": volume,
    }
    return Message(f"{monitor.plan.name}：{'，'.join(headings)}", tuple(entries), payload)


def _told(ranking: Ranking, stories: Sequence[int], public_url: str) -> list[ToldStory]:
    firsts: dict[int, Json] = {}
    fields = list(Publisher.model_fields)
    for batch in chunked(stories, _STORIES_AT_ONCE):
        firsts |= ranking.everything("oldest").best_documents("story", batch, fields)
    return [
        ToldStory(
            **dict(hit),
            first_publisher=Publisher(**firsts[story]),
            link=f"{public_url}/story?{urlencode({'id': hit.id})}",
        )
        for story, hit in zip(stories, hits_of_stories(ranking, stories), strict=True)
    ]


def _entry(lead: str, story: ToldStory) -> Entry:
    first, headline = story.first_publisher, (story.title or story.snippet)[:_HEADLINE_CHARS]
    # On a platform, the account is the publisher.
    names = (first.source or first.author,) if story.title else (first.source, first.author)
    publisher = " ".join(filter(None, names))[:_HEADLINE_CHARS] or "来源不详"
    return Entry(f"{lead}{headline}（{publisher}，{story.copies} 篇）", (story.link, first.url))
