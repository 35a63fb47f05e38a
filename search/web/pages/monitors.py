"""The home page with its monitors, and the form that makes one."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import ValidationError

from corpus.errors import InputError
from search.access.callers import LOCAL
from search.export.naming import subject_of
from search.monitors import saved
from search.monitors.drafts import create_once, preview_of
from search.monitors.status import status_of
from search.query.criteria import SCOPES, Search
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import address
from search.web.pages.draft import Draft
from search.web.pages.errors import kind_of
from search.web.pages.rendering import redirect, render
from search.web.problems import problem_of

router = APIRouter()


@router.get("/")
def home(request: Request, service: CurrentService) -> Response:
    if "q" in request.query_params:
        return redirect(f"/search?{request.url.query}")
    articles = service.store.engine.count(service.store.index("articles"))
    return render(
        request,
        "home.html",
        monitors=saved.list_monitors(service, request.state.caller),
        articles=articles,
    )


@router.get("/parts/monitors/{monitor_id}")
def status(request: Request, service: CurrentService, monitor_id: str) -> Response:
    found = status_of(service, saved.find_monitor(service, monitor_id, request.state.caller))
    return render(request, "parts/monitor.html", status=found)


@router.get("/monitors/new")
def new_form(request: Request, search: Annotated[Search, Query()]) -> Response:
    stated = {"name": subject_of(search)[:30], "q": search.q}
    return _form(request, Draft.model_validate(stated | search.scope()))


@router.post("/parts/monitor-preview")
def preview(request: Request, service: CurrentService, draft: Annotated[Draft, Form()]) -> Response:
    show = partial(render, request, "parts/monitor_preview.html", draft=draft)
    try:
        plan = draft.model_copy(update={"name": "preview"}).plan()
        is_blank = not (plan.query() or plan.search().scope())
        found = None if is_blank else preview_of(service, plan)
    except (InputError, ValidationError) as error:
        problem = problem_of(error)
        return show(problem.status, query="", problem=problem, kind=kind_of(problem))
    return show(query=plan.query(), preview=found, problem=None)


@router.post("/monitors/new")
def create(request: Request, service: CurrentService, draft: Annotated[Draft, Form()]) -> Response:
    try:
        monitor = create_once(service, draft.plan())
    except (InputError, ValidationError) as error:
        return _form(request, draft, error=error)
    return redirect(f"/monitors/{monitor.id}")


@router.get("/monitors/{monitor_id}")
def look(service: CurrentService, monitor_id: str, caller: CurrentCaller = LOCAL) -> Response:
    """Its new stories or, where there is none, all of its matches."""
    found = status_of(service, saved.find_monitor(service, monitor_id, caller))
    return _to_matches(found, found.seen if found.new_stories else 0)


@router.get("/monitors/{monitor_id}/edit")
def edit_form(request: Request, service: CurrentService, monitor_id: str) -> Response:
    return _form(request, Draft.of(saved.find_monitor(service, monitor_id).plan), monitor_id)


@router.post("/monitors/{monitor_id}/edit")
def change(
    request: Request, service: CurrentService, monitor_id: str, draft: Annotated[Draft, Form()]
) -> Response:
    try:
        monitor = saved.change_plan(service, monitor_id, draft.plan())
    except (InputError, ValidationError) as error:
        return _form(request, draft, monitor_id, error)
    return _to_matches(monitor)  # Showing its new stories would mark them as seen.


@router.post("/monitors/{monitor_id}/seen")
def mark_seen(
    service: CurrentService, monitor_id: str, mark: int, caller: CurrentCaller = LOCAL
) -> Response:
    saved.mark_seen(service, monitor_id, caller, mark)
    return redirect("/")


@router.post("/monitors/{monitor_id}/delete")
def delete(service: CurrentService, monitor_id: str) -> Response:
    saved.delete_monitor(service, monitor_id)
    return redirect("/")


def _to_matches(monitor: saved.Monitor, new_after: int = 0) -> Response:
    shown = monitor.plan.search(new_after).model_dump(include={"new_after", "sort", *SCOPES})
    return redirect(address("/search", monitor=monitor.id, **shown))


def _form(
    request: Request, draft: Draft, monitor_id: str = "", error: Exception | None = None
) -> Response:
    problem = problem_of(error) if error else None
    return render(
        request,
        "monitor_form.html",
        problem.status if problem else 200,
        draft=draft,
        monitor_id=monitor_id,
        problem=problem,
        kind=problem and kind_of(problem),
    )
