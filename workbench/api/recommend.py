"""Routes for related reading, feeds and experiments."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from corpus.article import MAX_CONTENT_CHARS
from recommend.events import MAX_READER_CHARS
from recommend.recommender import MAX_SIZE, Recommendation, Recommender, TextStrategy
from recommend.report import ArmReport, experiment_report
from recommend.settings import EXPERIMENT_NAME, Strategy
from search.service import Service
from workbench.api import events
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.permissions import check_reader

Size = Annotated[int, Query(ge=1, le=MAX_SIZE)]

router = APIRouter(prefix="/api", tags=["recommendation"])


class RelatedHit(BaseModel):
    id: str
    title: str
    source: str | None
    url: str | None
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")
    story_id: str
    score: float = Field(description="Comparable within one list only.")
    reason: str


class RelatedHits(BaseModel):
    hits: list[RelatedHit]


class PastedText(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=MAX_CONTENT_CHARS, examples=["城东今晚恢复供水"])
    strategy: TextStrategy = "mlt"
    user_id: str | None = Field(default=None, max_length=MAX_READER_CHARS)
    size: int = Field(default=10, ge=1, le=MAX_SIZE)


class ExperimentReport(BaseModel):
    arms: list[ArmReport]


@router.get("/articles/{article_id:path}/related")
def related_to_article(
    service: CurrentService,
    article_id: str,
    strategy: Annotated[
        Strategy | None,
        Query(description="Left out: `auto`, or the reader's arm while an experiment runs."),
    ] = None,
    user_id: Annotated[
        str | None,
        Query(max_length=MAX_READER_CHARS, description="Leaves out what this reader has read."),
    ] = None,
    size: Size = 10,
) -> RelatedHits:
    """Other stories to read after this article, each once. There may be few, or none."""
    return _hits(service, _recommender(service).related(article_id, strategy, user_id, size))


@router.post("/related")
def related_to_text(
    service: CurrentService, pasted: PastedText, caller: CurrentCaller
) -> RelatedHits:
    """Stories like a text that need not be in the index. The text is not stored."""
    check_reader(caller, pasted.user_id or "")
    return _hits(service, _recommender(service).related_to_text(**pasted.model_dump()))


@router.get("/readers/{user_id:path}/feed")
def feed(service: CurrentService, user_id: events.ReaderId, size: Size = 10) -> RelatedHits:
    """Unread stories for this reader. A new reader gets trending stories."""
    return _hits(service, _recommender(service).feed(user_id, size))


@router.get("/experiments/{name}")
def report_experiment(
    service: CurrentService, name: Annotated[str, Path(pattern=EXPERIMENT_NAME)]
) -> ExperimentReport:
    """Each arm's click rate and deep-action rate, with 95% confidence intervals."""
    return ExperimentReport(arms=experiment_report(service.store, name))


def _recommender(service: Service) -> Recommender:
    return Recommender(service.store, service.recommend)


def _hits(service: Service, recommendations: Iterable[Recommendation]) -> RelatedHits:
    hits = [
        RelatedHit(
            **dict(each.stored.article.in_zone(service.zone)),
            story_id=each.stored.story_id,
            score=each.score,
            reason=str(each.reason),
        )
        for each in recommendations
    ]
    return RelatedHits(hits=hits)
