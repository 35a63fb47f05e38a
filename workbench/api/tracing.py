"""Routes that trace an article's passages, or a pasted text's."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from search.export.files import Format, Headers
from search.export.traces import export_trace
from search.service import Service
from search.stories.articles import find_article
from search.stories.tracing import (
    MAX_TRACE_SIZE,
    Sharing,
    Trace,
    Traced,
    align_with,
    sharing_of,
    trace,
    traced_article,
    traced_paste,
)
from workbench.dependencies import CurrentService
from workbench.downloads import download

router = APIRouter(prefix="/api", tags=["tracing"])

Size = Annotated[int, Field(ge=1, le=MAX_TRACE_SIZE, description="Stories to list.")]


class TextToTrace(BaseModel):
    text: str = Field(description="From a sentence to 30,000 characters. It is not stored.")
    size: Size | None = Field(default=None, description="In place of the parameter.")


@router.get("/articles/{article_id:path}/trace")
def trace_article(service: CurrentService, article_id: str, size: Size = 20) -> Trace:
    """The other stories that share passages with this article."""
    return trace(service, traced_article(service, article_id), size)


@router.post("/trace")
def trace_text(service: CurrentService, pasted: TextToTrace, size: Size = 20) -> Trace:
    """The stories that share passages with a text. Changes nothing."""
    return trace(service, traced_paste(pasted.text), pasted.size or size)


@router.get("/articles/{article_id:path}/trace/export", response_class=StreamingResponse)
def export_trace_of_article(
    service: CurrentService, article_id: str, format: Format = "xlsx", headers: Headers = "en"
) -> StreamingResponse:
    """Every story of that trace, as a file."""
    return trace_file(service, traced_article(service, article_id), format, headers)


@router.post("/trace/export", response_class=StreamingResponse)
def export_trace_of_text(
    service: CurrentService, pasted: TextToTrace, format: Format = "xlsx", headers: Headers = "en"
) -> StreamingResponse:
    """Every story of that trace as a file, or the first `size`."""
    return trace_file(service, traced_paste(pasted.text), format, headers, pasted.size)


@router.get("/articles/{article_id:path}/passages")
def list_shared_passages(
    service: CurrentService,
    article_id: str,
    other: Annotated[str, Query(description="Any article's id.")],
) -> Sharing:
    """What two articles share, boilerplate apart."""
    traced, article = traced_article(service, article_id), find_article(service, other)
    return sharing_of(traced, article, align_with(service, traced, article))


def trace_file(
    service: Service, traced: Traced, file_format: Format, headers: Headers, size: int | None = None
) -> StreamingResponse:
    pieces = export_trace(trace(service, traced, size or MAX_TRACE_SIZE), file_format, headers)
    subject = traced.article.headline if traced.article else ""
    return download(service, pieces, file_format, subject, "trace")
