"""Routes for a monitor's briefings and their schedules."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from monitoring.briefings import schedules
from monitoring.briefings.contents import Briefing, Edits, edited
from monitoring.briefings.files import file_of
from monitoring.briefings.gathering import briefing_for
from monitoring.briefings.kept import MAX_SKIPPED, Kept, State, find_kept, kept_briefings
from monitoring.briefings.periods import BriefingPeriod
from monitoring.briefings.schedules import Every, Schedule, Timing
from monitoring.documents.files import Format
from monitoring.documents.letterhead import letterhead_of
from monitoring.monitors import find_monitor
from phrases import Language
from search.query.criteria import Name
from search.service import Service
from workbench.dependencies import CurrentService, VersionRead
from workbench.downloads import a_document, document

router = APIRouter(prefix="/api/monitors/{monitor_id}", tags=["briefings"])

_A_FILE = a_document(Briefing)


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
    return answer_with(service, edited(briefing, edits), asked.format, asked.language)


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
    return answer_with(service, kept.briefing, format, kept.language)


@router.get("/schedules")
def list_schedules(service: CurrentService, monitor_id: str) -> ScheduleList:
    found = schedules.schedules_of(service.store, find_monitor(service, monitor_id).id)
    return ScheduleList(schedules=found)


@router.put("/schedules/{every}")
def set_schedule(
    service: CurrentService, monitor_id: str, every: Every, timing: Timing, as_read: VersionRead
) -> Schedule:
    monitor = find_monitor(service, monitor_id)
    return schedules.set_schedule(service, monitor.id, every, timing, as_read=as_read)


@router.delete("/schedules/{every}", status_code=204)
def remove_schedule(service: CurrentService, monitor_id: str, every: Every) -> None:
    schedules.remove_schedule(service.store, find_monitor(service, monitor_id).id, every)


def answer_with(
    service: Service, briefing: Briefing, kind: Format, language: Language, download: bool = False
) -> Response:
    file = file_of(briefing, kind, language, letterhead_of(service.store))
    return document(file, f"briefing.{kind}", download)
