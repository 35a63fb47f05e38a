"""The home page with its monitors, and the form that makes one."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import ValidationError

from corpus.errors import InputError
from engine.connection import Json
from engine.editing import Stale
from monitoring import monitors
from monitoring.agenda import MAX_LISTED, TODAY, agenda_of
from monitoring.status import create_once, preview_of, status_of
from monitoring.subjects import change_to_subject
from search.analysis.topics import GROWTH_HOURS, topics
from search.export.files import title_of
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.doubts import doubts_about
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import Draft, FormAsRead
from workbench.pages.shared.rendering import kind_of, redirect, render, render_form
from workbench.pages.shared.view import Asked, View
from workbench.problems import problem_of

router = APIRouter()


@router.get("/")
def home(request: Request, service: CurrentService) -> Response:
    if "q" in request.query_params:
        return redirect(f"/search?{request.url.query}")
    articles = service.store.engine.count(service.store.index("articles"))
    return render(
        request,
        "home.html",
        monitors=monitors.list_monitors(service, request.state.caller),
        articles=articles,
    )


@router.get("/parts/agenda")
def agenda(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    size: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 5,
) -> Response:
    found = agenda_of(service, caller.name if caller.is_user else "", TODAY, size)
    shown = {"agenda": found, "today": TODAY, "size": size, "most": MAX_LISTED}
    return render(request, "parts/agenda.html", **shown)


@router.get("/parts/monitors/{monitor_id}")
def status(request: Request, service: CurrentService, monitor_id: str) -> Response:
    found = status_of(service, monitors.find_monitor(service, monitor_id, request.state.caller))
    return render(request, "parts/monitor.html", status=found)


@router.get("/monitors/new")
def new_form(
    request: Request, service: CurrentService, search: Annotated[Search, Query()]
) -> Response:
    stated = {"name": title_of(service.store, search)[:30], "q": search.q}
    return _form(request, Draft.model_validate(stated | search.dump_filters()))


@router.post("/parts/monitor-preview")
def preview(request: Request, service: CurrentService, draft: Annotated[Draft, Form()]) -> Response:
    show = partial(render, request, "parts/monitor_preview.html", draft=draft)
    try:
        plan = draft.model_copy(update={"name": "preview"}).plan()
        # The subject that its words will make has judged nothing yet.
        if by_words := plan.can_take_subject and not draft.as_keywords:
            plan = plan.model_copy(update={"role": (), "risk": (), "tone": ()})
        is_blank = not (plan.query() or plan.search().scope())
        found = None if is_blank else preview_of(service, plan)
    except (InputError, ValidationError) as error:
        problem = problem_of(error)
        return show(problem.status, query="", problem=problem, kind=kind_of(problem))
    doubts = doubts_about(plan.q)
    return show(query=plan.query(), preview=found, problem=None, by_words=by_words, doubts=doubts)


@router.post("/monitors/new")
def create(request: Request, service: CurrentService, draft: Annotated[Draft, Form()]) -> Response:
    try:
        monitor = create_once(service, draft.plan(), by_subject=not draft.as_keywords)
    except (InputError, ValidationError) as error:
        return _form(request, draft, error=error)
    return redirect(f"/monitors/{monitor.id}")


@router.get("/monitors/{monitor_id}")
def look(service: CurrentService, monitor_id: str, caller: CurrentCaller) -> Response:
    """Its new stories or, where there is none, all of its matches."""
    found = status_of(service, monitors.find_monitor(service, monitor_id, caller))
    return _to_matches(found, found.seen if found.new_stories else 0)


@router.get("/monitors/{monitor_id}/edit")
def edit_form(request: Request, service: CurrentService, monitor_id: str) -> Response:
    plan = monitors.find_monitor(service, monitor_id).plan.editable()
    return _form(request, Draft.of(plan), monitor_id, shown=plan)


@router.post("/monitors/{monitor_id}/edit")
def change(
    request: Request,
    service: CurrentService,
    monitor_id: str,
    draft: Annotated[Draft, Form()],
    as_read: FormAsRead,
) -> Response:
    try:
        monitor = monitors.change_monitor(service, monitor_id, draft.plan(), as_read=as_read)
    except Stale as stale:
        return _form(request, Draft.of(stale.merged), monitor_id, stale, stale.now)
    except (InputError, ValidationError) as error:
        return _form(request, draft, monitor_id, error, as_read.fields)
    return _to_matches(monitor)  # Showing its new stories would mark them as seen.


@router.post("/monitors/{monitor_id}/subject")
def take_subject(service: CurrentService, monitor_id: str) -> Response:
    return _to_matches(change_to_subject(service, monitor_id))


@router.post("/monitors/{monitor_id}/seen")
def mark_seen(
    service: CurrentService, monitor_id: str, mark: int, caller: CurrentCaller
) -> Response:
    monitors.mark_seen(service, monitor_id, caller, mark)
    return redirect("/")


@router.post("/monitors/{monitor_id}/delete")
def delete(service: CurrentService, monitor_id: str) -> Response:
    monitors.delete_monitor(service, monitor_id)
    return redirect("/")


def _to_matches(monitor: monitors.Monitor, new_after: int = 0) -> Response:
    return redirect(address("/search", monitor=monitor.id, new_after=new_after, sort="newest"))


def _form(
    request: Request,
    draft: Draft,
    monitor_id: str = "",
    error: Exception | None = None,
    shown: Json | None = None,
) -> Response:
    return render_form(
        request, "monitor_form.html", error, draft=draft, monitor_id=monitor_id, shown=shown
    )


_LISTED = 6
# Every article that has just come out is a topic that grew by one.
_LEAST_GROWTH = 2


@router.get("/parts/today")
def today(request: Request, service: CurrentService) -> Response:
    view = View(service, Asked(since="24h", by="topic"))
    largest, fastest = on_latest(
        service, view.search, lambda day: (topics(day, _LISTED), topics(day, _LISTED, "growth"))
    )
    growing = [topic for topic in fastest.topics if topic.growth >= _LEAST_GROWTH]
    return render(
        request, "parts/today.html", view=view, largest=largest, growing=growing, hours=GROWTH_HOURS
    )
