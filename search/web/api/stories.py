"""Routes for the copies of an article, and for splitting and merging stories."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from corpus.article import MAX_ID_BYTES
from indexer.decision_records import Decision
from indexer.decisions import merge_stories, split_article, split_articles
from search.service import Service
from search.stories.articles import find_article
from search.stories.copies import Copies, copies_of
from search.stories.decisions import PastDecision, StorySummary, described, summary_of
from search.stories.differences import Differences, differences_of
from search.stories.spread import Spread, spread_of
from search.web.dependencies import CurrentService

router = APIRouter(prefix="/api", tags=["stories"])

Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_BYTES)]


class Merge(BaseModel):
    """An article from each of the two stories."""

    article_id: Id
    other_id: Id


class Split(BaseModel):
    article_ids: list[Id] = Field(min_length=1, description="Up to 100 articles of one story.")


class MergePreview(BaseModel):
    story: StorySummary
    other: StorySummary


class Decided(BaseModel):
    story_id: str = Field(description="The story that the article is in now.")
    decision: PastDecision | None = Field(default=None, description="Null if nothing changed.")


@router.get("/articles/{article_id:path}/copies")
def list_copies(
    service: CurrentService,
    article_id: str,
    size: Annotated[int, Query(ge=1, le=100)] = 20,
    cursor: str | None = None,
) -> Copies:
    """The articles of this article's story, earliest first."""
    return copies_of(service.store, article_id, size, cursor, service.zone)


@router.get("/articles/{article_id:path}/spread")
def trace_spread(service: CurrentService, article_id: str) -> Spread:
    """The earliest known publisher of this article's story, and the story over time."""
    return spread_of(service, article_id)


@router.get("/articles/{article_id:path}/differences")
def list_differences(service: CurrentService, article_id: str) -> Differences:
    """The article's text, with its changes from the earliest of its story."""
    return differences_of(service, article_id)


@router.post("/articles/{article_id:path}/split")
def split(service: CurrentService, article_id: str) -> Decided:
    """Make an article a story of its own. No other article moves."""
    return _decided(service, article_id, split_article(service.store, article_id))


@router.post("/stories/split")
def split_together(service: CurrentService, chosen: Split) -> Decided:
    """Make one new story of several articles. No other article moves."""
    decision = split_articles(service.store, chosen.article_ids)
    return _decided(service, chosen.article_ids[0], decision)


@router.get("/stories/merge")
def preview_merge(service: CurrentService, pair: Annotated[Merge, Query()]) -> MergePreview:
    """The two stories that a merge would join, with their sizes. Changes nothing."""
    story, other = (summary_of(service, each) for each in (pair.article_id, pair.other_id))
    return MergePreview(story=story, other=other)


@router.post("/stories/merge")
def merge(service: CurrentService, pair: Merge) -> Decided:
    """Make one story of two. The decision outlasts imports and rebuilds."""
    decision = merge_stories(service.store, pair.article_id, pair.other_id)
    return _decided(service, pair.article_id, decision)


def _decided(service: Service, article_id: str, decision: Decision | None) -> Decided:
    return Decided(
        story_id=find_article(service, article_id).story_id,
        decision=described(service, [decision])[0] if decision else None,
    )
