"""Routes that search."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from search.analysis.entities import MAX_ENTITIES, Entities, entities
from search.analysis.names import MAX_NAMES, FoundNames, names_among
from search.analysis.overview import Overview, overview
from search.analysis.review import MAX_MILESTONES, Review, review
from search.analysis.topics import MAX_TOPICS, Order, Topics, topics
from search.export.figures import export_topics
from search.export.files import Format, Headers, title_of
from search.export.results import export
from search.paging.counting import Count, count_and_coverage
from search.paging.folded import Folded, folded_into
from search.paging.results import MAX_PAGE_SIZE, SearchPage, on_latest, search_page
from search.query.criteria import Label, Name, Search
from workbench.dependencies import CurrentService, check_flags_of
from workbench.downloads import download

router = APIRouter(prefix="/api/search", tags=["search"], dependencies=[Depends(check_flags_of)])


class PageRequest(Search):
    size: int = Field(default=20, ge=1, le=MAX_PAGE_SIZE)
    cursor: str = Field(default="", description="A `next_cursor` or `prev_cursor` of this search.")
    resume: bool = Field(
        default=False, description="If the cursor has expired, carry on from its position."
    )


class FoldedRequest(Search):
    id: str = Field(description="A result of this search.")
    cursor: str = Field(default="", description="The `next_cursor` of the page before.")


class NamesRequest(Search):
    field: Label
    text: Name = Field(default="", description="A part of the name, in any script, width or case.")
    size: int = Field(default=20, ge=1, le=MAX_NAMES)


class EntitiesRequest(Search):
    size: int = Field(default=20, ge=1, le=MAX_ENTITIES, description="Names to list of each kind.")


class ReviewRequest(Search):
    size: int = Field(
        default=15, ge=1, le=MAX_MILESTONES, description="Milestones to list, and speakers."
    )


class ExportRequest(Search):
    format: Format = "xlsx"
    headers: Headers = Field(default="en", description="The language of a table's first row.")


class TopicsRequest(Search):
    size: int = Field(default=30, ge=1, le=MAX_TOPICS, description="Topics to list.")
    order: Order = Field(
        default="size", description="`time` lists the largest topics by their first article."
    )


class TopicsExportRequest(TopicsRequest, ExportRequest):
    pass


@router.get("")
async def search(service: CurrentService, request: Annotated[PageRequest, Query()]) -> SearchPage:
    """A page of results. Every page but the last is full."""
    # For a plain function, FastAPI would go to a thread a second time to check the answer.
    return await run_in_threadpool(
        search_page, service, request, request.size, request.cursor, request.resume
    )


@router.get("/count")
def count_results(service: CurrentService, request: Annotated[Search, Query()]) -> Count:
    """The number of matching articles, and of results after folding."""
    return on_latest(service, request, count_and_coverage)


@router.get("/folded")
def list_folded(service: CurrentService, request: Annotated[FoldedRequest, Query()]) -> Folded:
    """The matching articles that one result stands for."""
    return folded_into(service, request, request.id, request.cursor)


@router.get("/overview")
def summarise(service: CurrentService, request: Annotated[Search, Query()]) -> Overview:
    """The matches over time, their tones, top sources and authors, stories and words."""
    return on_latest(service, request, overview)


@router.get("/names")
def list_names(service: CurrentService, request: Annotated[NamesRequest, Query()]) -> FoundNames:
    """The matches' sources, authors, categories or tags, with that field's own filters lifted."""
    field, text, size = request.field, request.text, request.size
    return on_latest(service, request, lambda ranking: names_among(ranking, field, text, size))


@router.get("/entities")
def list_entities(
    service: CurrentService, request: Annotated[EntitiesRequest, Query()]
) -> Entities:
    """The people, organisations and places that the most matching stories name."""
    return on_latest(service, request, lambda ranking: entities(ranking, request.size))


@router.get("/review")
def review_affair(service: CurrentService, request: Annotated[ReviewRequest, Query()]) -> Review:
    """The milestones and stages of the affair that the matches report, and who said what."""
    return on_latest(service, request, lambda ranking: review(ranking, request.size))


@router.get("/export", response_class=StreamingResponse)
def export_results(
    service: CurrentService, request: Annotated[ExportRequest, Query()]
) -> StreamingResponse:
    """Every result as a file, with its copies and first publisher."""
    pieces = export(service, request, request.format, request.headers)
    return download(service, pieces, request.format, title_of(service.store, request))


@router.get("/topics")
def list_topics(service: CurrentService, request: Annotated[TopicsRequest, Query()]) -> Topics:
    """The matching stories, gathered by the happening that they report."""
    return on_latest(service, request, lambda ranking: topics(ranking, request.size, request.order))


@router.get("/topics/export", response_class=StreamingResponse)
def export_topic_list(
    service: CurrentService, request: Annotated[TopicsExportRequest, Query()]
) -> StreamingResponse:
    """Those topics as a file. For one topic's stories, export the search with `topic`."""
    pieces = export_topics(list_topics(service, request), request.format, request.headers)
    return download(service, pieces, request.format, title_of(service.store, request), "topics")
