"""Routes that compare subjects, monitors and queries."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from monitoring.voices import to_compare
from search.analysis.voices import Voices, compare
from search.export.figures import export_voices
from search.export.files import Format, Headers
from search.query.criteria import Name
from workbench.dependencies import CurrentService
from workbench.downloads import download

router = APIRouter(prefix="/api/voices", tags=["search"])


class Comparison(BaseModel):
    subject: list[Name] = Field(default=[], max_length=50, description="Subjects' ids.")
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
    compared = to_compare(service, asked.subject, asked.monitor, asked.q)
    return compare(service, compared, asked.since, asked.until)


@router.get("/export", response_class=StreamingResponse)
def export_share_of_voice(
    service: CurrentService, asked: Annotated[ComparisonExport, Query()]
) -> StreamingResponse:
    found = share_of_voice(service, asked)
    pieces = export_voices(found, asked.format, asked.headers)
    subject = " ".join(voice.name for voice in found.voices)
    return download(service, pieces, asked.format, subject, "voices")
