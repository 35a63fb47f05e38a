"""Who published a story first, and how far it went."""

from datetime import datetime

from pydantic import BaseModel, Field

from corpus.dates import latest_possible
from corpus.errors import NotFound
from search.analysis.overview import Share, top_shares
from search.analysis.span import dated, millis_of
from search.analysis.timeline import Timeline, timeline
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service
from search.stories.articles import find_article

_IS_DATE_ONLY = {"term": {"date_only": True}}


class Spread(BaseModel):
    story_id: str
    articles: int
    earliest: SearchHit
    first_copy_at: datetime | None = Field(description="The second article's time.")
    last_copy_at: datetime | None = Field(description="The latest dated article's time.")
    timeline: Timeline
    sources: list[Share]
    authors: list[Share] = []
    first_copy_date_only: bool = False
    last_copy_date_only: bool = False
    earliest_is_certain: bool = Field(
        default=True, description="False if another has the same time, or that date and no time."
    )


def spread_of(service: Service, article_id: str) -> Spread:
    story = Search(story_id=find_article(service, article_id).story_id, sort="oldest", dedup="off")

    def read(ranking: Ranking) -> Spread:
        articles = ranking.total()
        newest = ranking.changed(sort="newest")
        hits = [
            hit_of(Result(hit, articles), ranking.highlighter, ranking)
            for hit in (*ranking.hits(2, None), *newest.hits(1, None))
        ]
        if not hits:
            raise NotFound("This story is being changed right now. Try again.")
        return Spread(
            story_id=story.story_id,
            articles=articles,
            earliest=hits[0],
            first_copy_at=hits[1].published_at if articles > 1 else None,
            last_copy_at=hits[-1].published_at,
            # By the hour, a date alone would show at midnight, ahead of the earliest.
            timeline=timeline(ranking, hourly=not ranking.total([_IS_DATE_ONLY])),
            sources=top_shares(ranking, "source"),
            authors=top_shares(ranking, "author"),
            first_copy_date_only=articles > 1 and hits[1].date_only,
            last_copy_date_only=hits[-1].date_only,
            earliest_is_certain=_is_alone_at_its_time(hits[0], ranking),
        )

    return on_latest(service, story, read)


def _is_alone_at_its_time(earliest: SearchHit, story: Ranking) -> bool:
    if earliest.published_at is None:
        return story.total() == 1
    latest = latest_possible(earliest.published_at, earliest.date_only)
    return story.total([dated(lte=millis_of(latest))]) == 1
