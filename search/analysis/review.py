"""How the affair of a search unfolded: its milestones, its stages, and who said what."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from threading import BoundedSemaphore
from typing import Literal

from pydantic import BaseModel, Field

from corpus.dates import day_of, latest_possible
from corpus.document import is_date_only, story_id_of
from corpus.review.leads import lead_of
from corpus.review.stages import StageKind, stretches_of
from corpus.text.words import segmenter_for
from engine.connection import Json
from phrases import say
from phrases.fields import Said
from search.analysis.span import dated, millis_of, moment_at
from search.analysis.speakers import Party, parties_in
from search.paging.counting import count
from search.paging.hits import SearchHit, hits_of_stories
from search.paging.ranking import Ranking
from search.query.doubts import QueryWarnings, warnings_about
from search.query.topic_stories import MAX_STORIES, Gathering, Story, documents_of, most_copied

MAX_MILESTONES = 50
STORIES_HEARD = 200
_UNRELATED_HAPPENINGS = 5
_DAYS_OF_A_CAUSE = 2

# Each review holds a matrix of its stories, so many requests at once must take turns.
_reviewing = BoundedSemaphore(2)

Finding = Literal["affair", "nothing", "no_dates", "one_story", "no_affair"]


class Milestone(BaseModel):
    at: datetime = Field(description="When `lead` was published; see its `date_only`.")
    sentence: str = Field(description="What happened, quoted from `lead`.")
    headline: str = Field(description="The lead's title without its site's tail.")
    lead: SearchHit = Field(description="The report that tells it best.")
    story_ids: list[str] = Field(description="Its stories, starting with the lead's.")
    articles: int = Field(description="The matching articles of those stories.")
    opening: bool = Field(description="Whether the affair began with it.")


class Peak(BaseModel):
    day: date
    articles: int
    cause: Milestone | None = Field(
        description="What was most reported then. It need not be among the listed milestones."
    )


class Stage(BaseModel):
    kind: StageKind
    since: date = Field(description="With `until`, narrows the search to this stage.")
    until: date
    articles: int
    peak: Peak | None = Field(description="Its busiest day, if it is a wave.")


class Review(BaseModel):
    finding: Finding = Field(description="Only an `affair` has an opening event and stages.")
    note: Said = Field(description="The finding, and what was covered, in a sentence or two.")
    milestones: list[Milestone] = Field(description="In order of time.")
    stages: list[Stage]
    statements: list[Party] = Field(description="By speaker, the most cited first.")
    articles: int = Field(description="Articles that match.")
    stories: int = Field(description="Stories that match, as `/api/search/count` gives them.")
    covered: int = Field(description=f"Stories read: the {MAX_STORIES:,} most copied at most.")
    undated: int = Field(description="Covered stories that have no time, and so no milestone.")
    earlier: int = Field(description="Covered stories from before the day of the opening event.")
    heard: int = Field(description=f"Stories read for statements: {STORIES_HEARD} at most.")
    warnings: QueryWarnings = []


@dataclass(frozen=True)
class _Turn:
    stories: Mapping[Story, date]
    """Starting with the one that tells it best."""
    sentence: str
    is_opening: bool

    def articles_near(self, day: date) -> float:
        """Those of that day, and for less, those of the days before."""
        ages = (((day - own).days, story.copies) for story, own in self.stories.items())
        return sum(copies / (1 + age) for age, copies in ages if 0 <= age <= _DAYS_OF_A_CAUSE)


@dataclass(frozen=True)
class _Reading:
    turns: Sequence[_Turn]
    """The opening, if there is one, and then the weightiest."""
    days: Mapping[Story, date]
    """Of the stories that have one."""

    @property
    def began(self) -> date | None:
        opening = [turn for turn in self.turns[:1] if turn.is_opening]
        return min(opening[0].stories.values()) if opening else None


def review(ranking: Ranking, size: int = 15) -> Review:
    """At most `size` milestones, and as many speakers."""
    covered = most_copied(ranking.snapshot, ranking.query())
    reading = _read(Gathering(ranking.snapshot, covered), ranking.now.tzinfo or UTC)
    began = reading.began
    listed = reading.turns[: size if began else min(size, _UNRELATED_HAPPENINGS)]
    finding = _finding(covered, reading)
    earlier = {story for story, day in reading.days.items() if began and day < began}
    heard = _to_hear(listed, [story for story in covered if story not in earlier])
    total = count(ranking.changed(dedup="story"))
    stories = max(total.results, len(covered)) if len(covered) == MAX_STORIES else len(covered)
    figures = {
        "articles": total.articles,
        "stories": stories,
        "covered": len(covered),
        "undated": len(covered) - len(reading.days),
        "earlier": len(earlier),
    }
    return Review(
        finding=finding,
        note=say(f"review_note.{'unrelated' if listed and not began else finding}", **figures),
        milestones=sorted(_milestones(ranking, listed), key=_place_in_time),
        stages=_stages(ranking, began, reading.turns) if began else [],
        statements=parties_in(ranking, heard, size),
        heard=len(heard),
        warnings=warnings_about(ranking.search.q),
        **figures,
    )


@lru_cache(maxsize=4)
def _read(gathering: Gathering, zone: tzinfo) -> _Reading:
    """Remembered, so that a page and its report do not find it twice."""
    from corpus.review.happenings import happenings_in  # SciPy would slow every search's start.

    snapshot, stories = gathering.snapshot, gathering.stories
    segmenter, timed, leads = segmenter_for(snapshot.user_words), [], []
    with _reviewing:
        for story, (document, copies) in zip(stories, documents_of(snapshot, stories), strict=True):
            if document["published_at"]:
                at = _moment_of(document, zone)
                timed.append(story)
                leads.append(lead_of(document["title"], document["content"], at, copies, segmenter))
        found = happenings_in(leads)
    days = {story: lead.at.date() for story, lead in zip(timed, leads, strict=True)}
    turns = [
        _Turn({timed[at]: days[timed[at]] for at in each.members}, each.sentence, each.is_opening)
        for each in found
    ]
    return _Reading(turns, days)


def _moment_of(document: Json, zone: tzinfo) -> datetime:
    """A date alone counts as its noon, which is nearest to all the hours that it may mean."""
    moment = datetime.fromisoformat(document["published_at"])
    if is_date_only(document, zone):
        return datetime.combine(day_of(moment, True, zone), time(12), zone)
    return moment.astimezone(zone)


def _finding(covered: Sequence[Story], reading: _Reading) -> Finding:
    if len(covered) <= 1:
        return "one_story" if covered else "nothing"
    if len(reading.days) <= 1:
        return "no_dates"
    return "affair" if reading.began else "no_affair"


def _place_in_time(milestone: Milestone) -> tuple[bool, datetime]:
    return not milestone.opening, latest_possible(milestone.at, milestone.lead.date_only)


def _milestones(ranking: Ranking, turns: Sequence[_Turn]) -> list[Milestone]:
    hits = hits_of_stories(ranking, [next(iter(turn.stories)).story for turn in turns])
    return [
        Milestone(
            at=hit.published_at,
            sentence=turn.sentence,
            headline=hit.headline,
            lead=hit,
            story_ids=[story_id_of(each.story) for each in turn.stories],
            articles=sum(each.copies for each in turn.stories),
            opening=turn.is_opening,
        )
        for turn, hit in zip(turns, hits, strict=True)
    ]


def _to_hear(turns: Sequence[_Turn], covered: Sequence[Story]) -> list[Story]:
    """The best reports of each milestone in turn, and then the most copied stories."""
    ranked = [(place, story) for turn in turns for place, story in enumerate(turn.stories)]
    reports = [story for _, story in sorted(ranked, key=lambda each: each[0])]
    return [*dict.fromkeys([*reports, *covered])][:STORIES_HEARD]


def _stages(ranking: Ranking, began: date, turns: Sequence[_Turn]) -> list[Stage]:
    trend = _daily_articles(ranking, began)
    stages = []
    for stretch in stretches_of(trend):
        peak = None
        if stretch.crest is not None:
            day = began + timedelta(stretch.crest)
            cause = max(turns, key=lambda turn: turn.articles_near(day))
            told = _milestones(ranking, [cause])[0] if cause.articles_near(day) else None
            peak = Peak(day=day, articles=trend[stretch.crest], cause=told)
        stages.append(
            Stage(
                kind=stretch.kind,
                since=began + timedelta(stretch.first),
                until=began + timedelta(stretch.last),
                articles=sum(trend[stretch.first : stretch.last + 1]),
                peak=peak,
            )
        )
    return stages


def _daily_articles(ranking: Ranking, began: date) -> list[int]:
    """Of all the matches, covered or not, from that day to the last match that is not to come."""
    zone = ranking.now.tzinfo
    days = {
        "field": "published_at",
        "calendar_interval": "day",
        "time_zone": str(zone),
        "min_doc_count": 1,
    }
    start, end = (datetime.combine(each, time.min, zone) for each in (began, ranking.now.date()))
    within = dated(gte=millis_of(start), lt=millis_of(end + timedelta(1)))
    buckets = ranking.aggregate({"days": {"date_histogram": days}}, [within])["days"]["buckets"]
    articles: Counter[int] = Counter()
    for bucket in buckets:
        articles[(moment_at(bucket["key"]).astimezone(zone).date() - began).days] = bucket[
            "doc_count"
        ]
    return [articles[step] for step in range(max(articles, default=-1) + 1)]
