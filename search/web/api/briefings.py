"""Routes for a monitor's briefings and their schedules."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from search.briefings import schedules
from search.briefings.contents import Briefing, Edits, Language, edited
from search.briefings.files import MEDIA_TYPES, Format, file_of
from search.briefings.gathering import briefing_for
from search.briefings.kept import MAX_SKIPPED, Kept, State, find_kept, kept_briefings
from search.briefings.page import POLICY
from search.briefings.periods import BriefingPeriod
from search.briefings.schedules import Every, Schedule, Timing
from search.monitors.saved import find_monitor
from search.query.criteria import Name
from search.web.dependencies import CurrentService
from search.web.downloads import disposition

router = APIRouter(prefix="/api/monitors/{monitor_id}", tags=["briefings"])

_BYTES = {"schema": {"type": "string", "format": "binary"}}
_A_FILE: dict[str, Any] = {
    "response_model": Briefing,
    "responses": {200: {"content": {MEDIA_TYPES["html"]: _BYTES, MEDIA_TYPES["docx"]: _BYTES}}},
}


class BriefingRequest(BaseModel):
    since: Name = Field(default="", description="As in a search. By default, a day before `until`.")
    until: Name = Field(default="", description="By default, now.")
    format: Format = "json"
    language: Language = "zh"


class KeptView(BaseModel):
    id: str
    every: Every
    period: BriefingPeriod
    made_at: datetime
    articles: int
    stories: int
    state: State

    @classmethod
    def of(cls, kept: Kept) -> "KeptView":
        return cls.model_validate(dict(kept.briefing) | dict(kept))


class KeptList(BaseModel):
    briefings: list[KeptView]


class ScheduleList(BaseModel):
    schedules: list[Schedule]


@router.get("/briefing", **_A_FILE)
def get_briefing(
    service: CurrentService, monitor_id: str, asked: Annotated[BriefingRequest, Query()]
) -> Response:
    return edit_briefing(service, monitor_id, asked, Edits())


@router.post("/briefing", **_A_FILE)
def edit_briefing(
    service: CurrentService,
    monitor_id: str,
    asked: Annotated[BriefingRequest, Query()],
    edits: Edits,
) -> Response:
    """The same briefing with a summary, and with items dropped or moved. Nothing is stored."""
    briefing = briefing_for(service, find_monitor(service, monitor_id), asked.since, asked.until)
    return answer_with(edited(briefing, edits), asked.format, asked.language)


@router.get("/briefings")
def list_briefings(
    service: CurrentService,
    monitor_id: str,
    size: Annotated[int, Query(ge=1, le=100)] = 30,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> KeptList:
    """Those that its schedules have made, newest first."""
    found = kept_briefings(service.store, find_monitor(service, monitor_id).id, size, skip)
    return KeptList(briefings=[*map(KeptView.of, found)])


@router.get("/briefings/{briefing_id}", **_A_FILE)
def get_kept(
    service: CurrentService, monitor_id: str, briefing_id: str, format: Format = "json"
) -> Response:
    """As it was made."""
    kept = find_kept(service.store, monitor_id, briefing_id)
    return answer_with(kept.briefing, format, kept.language)


@router.get("/schedules")
def list_schedules(service: CurrentService, monitor_id: str) -> ScheduleList:
    found = schedules.schedules_of(service.store, find_monitor(service, monitor_id).id)
    return ScheduleList(schedules=found)


@router.put("/schedules/{every}")
def set_schedule(
    service: CurrentService, monitor_id: str, every: Every, timing: Timing
) -> Schedule:
    return schedules.set_schedule(service, find_monitor(service, monitor_id).id, every, timing)


@router.delete("/schedules/{every}", status_code=204)
def remove_schedule(service: CurrentService, monitor_id: str, every: Every) -> None:
    schedules.remove_schedule(service.store, find_monitor(service, monitor_id).id, every)


def answer_with(
    briefing: Briefing, kind: Format, language: Language, download: bool = False
) -> Response:
    file = file_of(briefing, kind, language)
    place = "attachment" if download or kind == "docx" else "inline"
    headers = {
        "content-disposition": disposition(file.name, f"briefing.{kind}", place),
        "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
    }
    return Response(file.content, headers=headers, media_type=file.media_type)
