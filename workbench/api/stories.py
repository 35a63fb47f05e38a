"""Routes for the copies of an article, and for splits and merges."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from corpus.article import MAX_ID_BYTES
from indexer.stories.decision_records import Decision
from indexer.stories.decisions import merge_stories, split_article, split_articles, undo_decision
from search.service import Service
from search.stories.articles import find_article
from search.stories.copies import Copies, Spread, copies_of, spread_of
from search.stories.decisions import (
    MAX_SKIPPED,
    PastDecision,
    PastDecisions,
    StorySummary,
    described,
    past_decisions,
    summary_of,
)
from search.stories.differences import Differences, differences_of
from search.stories.statements import Statements, statements_of
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService

router = APIRouter(prefix="/api", tags=["stories"])


@router.get("/decisions")
def list_decisions(
    service: CurrentService,
    size: Annotated[int, Query(ge=1, le=100)] = 20,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> PastDecisions:
    """Splits and merges, newest first."""
    return past_decisions(service, size, skip)


@router.post("/decisions/{decision_id}/undo")
def undo(service: CurrentService, decision_id: str) -> PastDecision:
    """Leave the stories as they would be had this decision never been made."""
    return described(service, [undo_decision(service.store, decision_id)])[0]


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


@router.get("/articles/{article_id:path}/statements")
def list_statements(service: CurrentService, article_id: str) -> Statements:
    """Who says what in the article, both as it writes them."""
    return statements_of(service, article_id)


@router.get("/articles/{article_id:path}/differences")
def list_differences(service: CurrentService, article_id: str) -> Differences:
    """The article's text, with its changes from the earliest of its story."""
    return differences_of(service, article_id)


@router.post("/articles/{article_id:path}/split")
def split(service: CurrentService, change: CurrentChange, article_id: str) -> Decided:
    """Make an article a story of its own. No other article moves."""
    return _decided(service, article_id, change.made(split_article(service.store, article_id)))


@router.post("/stories/split")
def split_together(service: CurrentService, change: CurrentChange, chosen: Split) -> Decided:
    """Make one new story of several articles. No other article moves."""
    decision = change.made(split_articles(service.store, chosen.article_ids))
    return _decided(service, chosen.article_ids[0], decision)


@router.get("/stories/merge")
def preview_merge(service: CurrentService, pair: Annotated[Merge, Query()]) -> MergePreview:
    """The two stories that a merge would join, with their sizes. Changes nothing."""
    story, other = (summary_of(service, each) for each in (pair.article_id, pair.other_id))
    return MergePreview(story=story, other=other)


@router.post("/stories/merge")
def merge(service: CurrentService, change: CurrentChange, pair: Merge) -> Decided:
    """Make one story of two. The decision outlasts imports and rebuilds."""
    decision = change.made(merge_stories(service.store, pair.article_id, pair.other_id))
    return _decided(service, pair.article_id, decision)


def _decided(service: Service, article_id: str, decision: Decision | None) -> Decided:
    return Decided(
        story_id=find_article(service, article_id).story_id,
        decision=described(service, [decision])[0] if decision else None,
    )
