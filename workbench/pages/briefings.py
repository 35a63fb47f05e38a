"""A monitor's briefing: editing and exporting it, its schedules, and those that they made."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, Json

from corpus.errors import InputError
from engine.editing import Stale
from monitoring.briefings import schedules
from monitoring.briefings.contents import (
    LISTS,
    MAX_SUMMARY_CHARS,
    Briefing,
    Edits,
    edited,
)
from monitoring.briefings.gathering import briefing_for
from monitoring.briefings.kept import MAX_SKIPPED, find_kept, kept_briefings
from monitoring.briefings.periods import BriefingPeriod
from monitoring.briefings.schedules import Every, Timing
from monitoring.briefings.sentences import BriefingWording, Sentences
from monitoring.channels import channels_of
from monitoring.monitors import find_monitor
from phrases import Language
from search.query.criteria import Name
from search.service import Service
from workbench.api.briefings import answer_with
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import FormAsRead
from workbench.pages.shared.language import language_of
from workbench.pages.shared.rendering import redirect, render
from workbench.problems import problem_of

router = APIRouter(prefix="/monitors/{monitor_id}")

_KEPT_A_PAGE = 30


class TimingForm(Timing):
    model_config = ConfigDict(extra="ignore")  # For `as_read`.


class Export(BaseModel):
    """The form carries the briefing, so the file says what the analyst saw, whatever came since."""

    briefing: Json[Briefing]
    to: Literal["docx", "html", "preview"] = "docx"
    language: Language = "zh"
    title: str = ""
    issue: str = ""
    summary: str = ""
    keep: list[str] = Field(default=[], description="The keys of the ticked items, in order.")

    def edits(self) -> Edits:
        keys = [item.key for name in LISTS for item in self.briefing.items(name)]
        return Edits(
            title=self.title,
            issue=self.issue,
            summary=self.summary.replace("\r\n", "\n"),
            drop=[key for key in keys if key not in self.keep],
            first=self.keep,
        )


@router.get("/briefing")
def editor(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    since: Name = "",
    until: Name = "",
    kept: Name = "",
) -> Response:
    monitor, now = find_monitor(service, monitor_id), datetime.now(service.zone)
    told = problem = None
    try:
        if kept:
            briefing = find_kept(service.store, monitor.id, kept).briefing
        else:
            bounds = BriefingPeriod.stated(since, until, now.replace(microsecond=0)).bounds()
            if bounds != {"since": since, "until": until}:  # A reload must give the same period.
                return redirect(address(f"/monitors/{monitor.id}/briefing", **bounds))
            briefing = briefing_for(service, monitor, since, until)
        told = Sentences(briefing, language_of(request))
    except InputError as error:
        problem = problem_of(error)
    return render(
        request,
        "briefing.html",
        problem.status if problem else 200,
        monitor=monitor,
        told=told,
        problem=problem,
        lists=LISTS,
        longest_summary=MAX_SUMMARY_CHARS,
        days_ago=lambda days: now.date() - timedelta(days=days),
    )


@router.post("/briefing")
def export(service: CurrentService, monitor_id: str, form: Annotated[Export, Form()]) -> Response:
    briefing = edited(form.briefing, form.edits())
    if form.to == "preview":
        return answer_with(service, briefing, "html", form.language)
    return answer_with(service, briefing, form.to, form.language, download=True)


@router.get("/briefings")
def scheduled(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> Response:
    return _schedules_page(request, service, monitor_id, skip)


@router.get("/briefings/{briefing_id}")
def read_kept(service: CurrentService, monitor_id: str, briefing_id: str) -> Response:
    kept = find_kept(service.store, monitor_id, briefing_id)
    return answer_with(service, kept.briefing, "html", kept.language)


@router.post("/schedules/{every}")
def set_schedule(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    every: Every,
    form: Annotated[TimingForm, Form()],
    as_read: FormAsRead,
) -> Response:
    monitor, timing = find_monitor(service, monitor_id), Timing(**dict(form))
    try:
        schedules.set_schedule(service, monitor.id, every, timing, as_read=as_read)
    except Stale as stale:
        return _schedules_page(request, service, monitor.id, 0, **{every: stale})
    return redirect(f"/monitors/{monitor_id}/briefings?done=schedule")


@router.post("/schedules/{every}/remove")
def remove_schedule(service: CurrentService, monitor_id: str, every: Every) -> Response:
    schedules.remove_schedule(service.store, find_monitor(service, monitor_id).id, every)
    return redirect(f"/monitors/{monitor_id}/briefings")


def _schedules_page(
    request: Request, service: Service, monitor_id: str, skip: int, **refused: Stale
) -> Response:
    store, monitor = service.store, find_monitor(service, monitor_id)
    found = kept_briefings(store, monitor.id, _KEPT_A_PAGE + 1, skip)
    return render(
        request,
        "briefings.html",
        409 if refused else 200,
        refused=refused,
        unscheduled=schedules.unscheduled,
        monitor=monitor,
        schedules={each.every: each for each in schedules.schedules_of(store, monitor.id)},
        usual=Timing(language=language_of(request)).model_dump(mode="json"),
        has_channel=bool(service.webhook or channels_of(store, [monitor.id])),
        kept=found[:_KEPT_A_PAGE],
        newer=max(0, skip - _KEPT_A_PAGE) if skip else None,
        older=skip + _KEPT_A_PAGE if len(found) > _KEPT_A_PAGE else None,
        say=BriefingWording(language_of(request), datetime.now(service.zone).year),
    )
