"""What a monitor has to tell since a mark, and the message that tells it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from math import inf
from typing import NamedTuple
from urllib.parse import urlencode

from more_itertools import chunked
from pydantic import BaseModel, Field

from corpus.outlets.credits import credited_origin
from engine.connection import Json
from monitoring.monitors import Monitor
from monitoring.spikes import Spike
from monitoring.surges import standing_peaks
from outbound.channels.message import Entry, Message, alert_text
from search.paging.arrivals import NewStories, harms_of, lead_of
from search.paging.highlight import Parts
from search.paging.hits import SearchHit, found_fields, hits_of_stories, own_fields, parts_of
from search.paging.pager import Result
from search.paging.ranking import Hit, Ranking
from search.paging.risks import Harm, harms_by, worst_first
from search.paging.totals import added
from search.query.criteria import Search
from search.query.novelty import stories_among

_HEADLINE_CHARS = 80
_STORIES_AT_ONCE = 2_000


class Publisher(BaseModel):
    id: str
    source: str | None = None
    credited: str | None = Field(default=None, description="The origin that its text credits.")
    author: str | None = None
    url: str | None = None
    published_at: datetime | None = None
    date_only: bool = Field(default=False, description="The time of day is not known.")


class ToldStory(SearchHit):
    """The story's earliest match or, with a subject, its worst."""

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
    """All of a search for new stories: those that hurt its subject by risk, then the newest."""
    stories = [*chain.from_iterable(stories_among(ranking.snapshot, [ranking.query()]))]
    told = dict(zip(stories, _told(ranking, stories, public_url), strict=True))
    if stories and (subject_id := ranking.search.subject_id):
        return _in_order(told, harms_by("story", ranking.snapshot, ranking.query(), subject_id))
    return _in_order(told, {})


class _Lead(NamedTuple):
    hit: Hit
    parts: Parts
    fields: Json
    """Those of a `ToldStory` that are the same for every monitor."""


class Teller:
    """Does the same for stories whose matches are known, reading each article once for all.

    Serves one snapshot.
    """

    def __init__(self, public_url: str) -> None:
        self._public_url = public_url
        self._leads: dict[int, _Lead] = {}

    def read_ahead(self, view: Ranking, found: Mapping[Search, NewStories]) -> None:
        wanted = {
            lead_of(matches, search.subject_id).key
            for search, stories in found.items()
            for matches in stories.values()
        }
        for keys in chunked(wanted - self._leads.keys(), _STORIES_AT_ONCE):
            hits = view.everything("oldest").hits(len(keys), None, only=[{"terms": {"key": keys}}])
            firsts = _first_publishers(view, {hit.document["story"] for hit in hits})
            for hit in hits:
                document = hit.document
                fields = own_fields(document, view.now.tzinfo or UTC) | {
                    "first_publisher": firsts[document["story"]],
                    "link": _link_to(document["id"], self._public_url),
                }
                self._leads[hit.position.key] = _Lead(hit, parts_of(document), fields)

    def told(self, ranking: Ranking, stories: NewStories) -> list[ToldStory]:
        subject_id, told = ranking.search.subject_id, {}
        for story, matches in stories.items():
            lead = self._leads[lead_of(matches, subject_id).key]
            result = Result(lead.hit, len(matches), added(each.counts for each in matches))
            found = found_fields(result, lead.parts, ranking.highlighter, ranking)
            told[story] = ToldStory(**lead.fields, **found)
        return _in_order(told, harms_of(stories, subject_id) if subject_id else {})


def told_spikes(
    ranking: Ranking, monitor: Monitor, spikes: Sequence[Spike], public_url: str
) -> News:
    """The latest of each story that still surges, and of the volume."""
    peaks = standing_peaks(ranking, monitor, spikes)
    stories = sorted(peaks, key=lambda story: -peaks[story])
    surges = [
        Surge(**dict(told), gained=peaks[story], minutes=monitor.alerts.surge_minutes)
        for story, told in zip(stories, _told(ranking, stories, public_url), strict=True)
    ]
    volume = next((each for each in reversed(spikes) if not each.article_id), None)
    return News(surges=surges, volume=volume)


def message_of(monitor: Monitor, news: News, public_url: str) -> Message:
    headings, entries, volume = [], [], None
    if news.volume:
        volume = news.volume.model_dump(mode="json", include={"articles", "usual", "since", "at"})
        # It may be told hours later, after quiet hours.
        figures = news.volume.model_dump(include={"since", "articles", "usual"})
        words = alert_text("sent.volume_entry", **figures)
        headings.append(alert_text("sent.volume"))
        entries.append(Entry(words, (f"{public_url}/monitors/{monitor.id}",)))
    if news.surges:
        headings.append(alert_text("sent.surges", n=len(news.surges)))
        entries += [
            _entry(alert_text("sent.surge", minutes=s.minutes, gained=s.gained), s)
            for s in news.surges
        ]
    if news.stories:
        headings.append(alert_text("sent.stories", n=len(news.stories)))
        # The sort is stable, so those that hurt stay worst first.
        pressing = sorted(news.stories, key=lambda s: -inf if _hurts(s) else -s.copies)
        entries += [_entry(f"{place}. ", story) for place, story in enumerate(pressing, 1)]
    payload = {
        "monitor": {"id": monitor.id, "name": monitor.plan.name},
        "new_stories": len(news.stories),
        "stories": [each.model_dump(mode="json") for each in news.stories],
        "surges": [each.model_dump(mode="json") for each in news.surges],
        "volume": volume,
    }
    listed = alert_text("sent.comma").join(headings)
    title = alert_text("sent.title", monitor=monitor.plan.name, headings=listed)
    return Message(title, tuple(entries), payload)


def _told(ranking: Ranking, stories: Sequence[int], public_url: str) -> list[ToldStory]:
    firsts = _first_publishers(ranking, stories)
    hits = hits_of_stories(ranking, stories, worst=True)
    return [
        ToldStory(**dict(hit), first_publisher=firsts[story], link=_link_to(hit.id, public_url))
        for story, hit in zip(stories, hits, strict=True)
    ]


def _first_publishers(ranking: Ranking, stories: Iterable[int]) -> dict[int, Publisher]:
    firsts: dict[int, Publisher] = {}
    fields = [*Publisher.model_fields, "content"]
    for batch in chunked(stories, _STORIES_AT_ONCE):
        documents = ranking.everything("oldest").best_documents("story", batch, fields)
        for story, first in documents.items():
            firsts[story] = Publisher(**first, credited=credited_origin(first["content"]))
    return firsts


def _link_to(article_id: str, public_url: str) -> str:
    return f"{public_url}/story?{urlencode({'id': article_id})}"


def _in_order(told: Mapping[int, ToldStory], harms: Mapping[int, Harm]) -> list[ToldStory]:
    harmless = (each for story, each in told.items() if story not in harms)
    return [told[story] for story in worst_first(harms)] + sorted(
        harmless, key=lambda s: -s.published_at.timestamp() if s.published_at else 0
    )


def _entry(lead: str, story: ToldStory) -> Entry:
    first, headline = story.first_publisher, story.headline[:_HEADLINE_CHARS]
    # On a platform, the account is the publisher.
    names = (first.source or first.author,) if story.title else (first.source, first.author)
    named = first.credited or " ".join(filter(None, names))
    publisher = named[:_HEADLINE_CHARS] or alert_text("sent.no_publisher")
    text = alert_text("sent.story", headline=headline, publisher=publisher, n=story.copies)
    if mention := story.mention:
        if _hurts(story):
            kind = alert_text(f"risk.{mention.risk}" if mention.risk else "cell.negative")
            lead += alert_text("sent.risk", kind=kind)
        if mention.evidence not in headline:
            text = alert_text("sent.with_evidence", story=text, evidence=mention.evidence)
    return Entry(lead + text, (story.link, first.url))


def _hurts(story: ToldStory) -> bool:
    return story.mention is not None and story.mention.tone == "negative"
