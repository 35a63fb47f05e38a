"""Routes that compare monitors and queries."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from search.analysis.voices import Voices, compare
from search.export.files import Format, Headers
from search.export.voices import export_voices
from search.monitors.subjects import subjects_of
from search.query.criteria import Name
from search.web.dependencies import CurrentService
from search.web.downloads import download

router = APIRouter(prefix="/api/voices", tags=["search"])


class Comparison(BaseModel):
    monitor: list[Name] = Field(default=[], max_length=50, description="Monitors' ids.")
    q: list[str] = Field(default=[], max_length=50, description="Queries. Six in all, at most.")
    since: Name = Field(default="", description="As in a search.")
    until: Name = ""


class ComparisonExport(Comparison):
    format: Format = "xlsx"
    headers: Headers = "en"


@router.get("")
def share_of_voice(service: CurrentService, asked: Annotated[Comparison, Query()]) -> Voices:
    """Each one's articles, stories, share, tones and trend."""
    return compare(service, subjects_of(service, asked.monitor, asked.q), asked.since, asked.until)


@router.get("/export", response_class=StreamingResponse)
def export_share_of_voice(
    service: CurrentService, asked: Annotated[ComparisonExport, Query()]
) -> StreamingResponse:
    found = share_of_voice(service, asked)
    pieces = export_voices(found, asked.format, asked.headers)
    subject = " ".join(voice.name for voice in found.voices)
    return download(service, pieces, asked.format, subject, "voices")
