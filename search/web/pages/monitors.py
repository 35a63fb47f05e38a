"""The home page with its monitors, and the form that makes one."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, ValidationError

from corpus.errors import InputError
from search.access.callers import LOCAL
from search.monitors import saved
from search.monitors.plans import Plan
from search.monitors.status import status_of
from search.query.criteria import Search
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import address
from search.web.pages.errors import kind_of
from search.web.pages.rendering import redirect, render
from search.web.problems import problem_of

router = APIRouter()

_LISTS = ("subjects", "regions", "events", "excluded")
_SCOPES = ("source", "author", "category")
_BETWEEN_WORDS = re.compile(r"[,，、;；|｜\t\r\n]")
# Chinese words are often typed with spaces between them, while "Blue Harbour" is one name.
_SPACE_BETWEEN_CHINESE = re.compile(r"(?<=[^ -~])\s+(?=[^ -~])")


class Draft(BaseModel):
    """A plan as it stands in the form's fields."""

    name: str = ""
    q: str = ""
    subjects: str = ""
    regions: str = ""
    events: str = ""
    excluded: str = ""
    source: str = ""
    category: str = ""
    author: str = ""
    tone: list[str] = []

    @classmethod
    def of(cls, plan: Plan) -> "Draft":
        lists = {name: "、".join(getattr(plan, name)) for name in _LISTS}
        scopes = {name: "\n".join(getattr(plan, name)) for name in _SCOPES}
        return cls(name=plan.name, q=plan.q, tone=list(plan.tone), **lists, **scopes)

    def plan(self) -> Plan:
        lists = {
            name: _BETWEEN_WORDS.split(_SPACE_BETWEEN_CHINESE.sub(",", getattr(self, name)))
            for name in _LISTS
        }
        lists |= {name: getattr(self, name).splitlines() for name in _SCOPES}
        words = {
            name: [*dict.fromkeys(filter(None, map(str.strip, each)))]
            for name, each in lists.items()
        }
        return Plan.model_validate({"name": self.name, "q": self.q, "tone": self.tone, **words})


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
    scopes = {name: "\n".join(getattr(search, name)) for name in _SCOPES}
    return _form(request, Draft(name=search.q[:30], q=search.q, tone=list(search.tone), **scopes))


@router.post("/monitors/new")
def create(request: Request, service: CurrentService, draft: Annotated[Draft, Form()]) -> Response:
    try:
        monitor = saved.create_monitor(service, draft.plan())
    except (InputError, ValidationError) as error:
        return _form(request, draft, error=error)
    return redirect(f"/monitors/{monitor.id}")


@router.get("/monitors/{monitor_id}")
def look(service: CurrentService, monitor_id: str, caller: CurrentCaller = LOCAL) -> Response:
    """Its new stories or, where there is none, all of its matches."""
    found = status_of(service, saved.find_monitor(service, monitor_id, caller))
    search = found.plan.search(found.seen if found.new_stories else 0)
    shown = search.model_dump(include={"new_after", "sort", "tone", *_SCOPES})
    return redirect(address("/search", monitor=found.id, **shown))


@router.get("/monitors/{monitor_id}/edit")
def edit_form(request: Request, service: CurrentService, monitor_id: str) -> Response:
    return _form(request, Draft.of(saved.find_monitor(service, monitor_id).plan), monitor_id)


@router.post("/monitors/{monitor_id}/edit")
def change(
    request: Request, service: CurrentService, monitor_id: str, draft: Annotated[Draft, Form()]
) -> Response:
    try:
        saved.change_plan(service, monitor_id, draft.plan())
    except (InputError, ValidationError) as error:
        return _form(request, draft, monitor_id, error)
    return redirect(f"/monitors/{monitor_id}")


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
