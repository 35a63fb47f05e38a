"""Routes for the copies of an article, and for splitting and merging stories."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from corpus.article import MAX_ID_BYTES
from indexer.decisions import merge_stories, split_article
from search.stories.articles import find_article
from search.stories.copies import Copies, copies_of
from search.stories.differences import Differences, differences_of
from search.stories.spread import Spread, spread_of
from search.web.dependencies import CurrentService

router = APIRouter(prefix="/api", tags=["stories"])


class Merge(BaseModel):
    """An article from each of the two stories."""

    article_id: str = Field(min_length=1, max_length=MAX_ID_BYTES)
    other_id: str = Field(min_length=1, max_length=MAX_ID_BYTES)


class Decided(BaseModel):
    story_id: str = Field(description="The story that the article is in now.")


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
    """Take an article out of its story. The decision outlasts imports and rebuilds."""
    split_article(service.store, article_id)
    return Decided(story_id=find_article(service, article_id).story_id)


@router.post("/stories/merge")
def merge(service: CurrentService, pair: Merge) -> Decided:
    """Make one story of two. The decision outlasts imports and rebuilds."""
    merge_stories(service.store, pair.article_id, pair.other_id)
    return Decided(story_id=find_article(service, pair.article_id).story_id)
