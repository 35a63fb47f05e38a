"""Who published a story first, and how far it went."""

from datetime import datetime

from pydantic import BaseModel, Field

from corpus.errors import NotFound
from search.analysis.overview import Share, top_shares
from search.analysis.timeline import Timeline, timeline
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.paging.results import SearchHit, hit_of, on_latest
from search.query.criteria import Search
from search.service import Service
from search.stories.articles import find_article


class Spread(BaseModel):
    story_id: str
    articles: int
    earliest: SearchHit
    first_copy_at: datetime | None = Field(description="The second article's time.")
    last_copy_at: datetime | None = Field(description="The latest dated article's time.")
    timeline: Timeline
    sources: list[Share]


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
            timeline=timeline(ranking),
            sources=top_shares(ranking, "source"),
        )

    return on_latest(service, story, read)
