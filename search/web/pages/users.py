"""An administrator's pages: the users and the audit log."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from corpus.errors import InputError
from search.access import audit, sessions, users
from search.access.callers import LOCAL, ROLES, Role
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.forms import Typed
from search.web.pages.language import MESSAGES, Translator, language_of
from search.web.pages.rendering import redirect, render
from search.web.pages.signin import signed_in
from search.web.problems import Problem, problem_of

_ENTRIES_A_PAGE = 50
_ACTIONS = [key.removeprefix("audited.") for key in MESSAGES if key.startswith("audited.")]
_SECTION_OF = {
    "role": "role",
    "flag": "flag",
    "tone": "tone",
    "kind": "channel",
    "every": "briefing",
}

router = APIRouter()

ChosenRole = Annotated[Role, Form()]


@router.get("/users")
def list_users(request: Request) -> Response:
    return _page(request)


@router.post("/users")
def add_user(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    role: ChosenRole,
    name: Typed = "",
    password: Typed = "",
) -> Response:
    try:
        user = users.add_user(service.store, name, role, password)
    except InputError as error:
        return _page(request, problem_of(error), name, role)
    service.door.note_user()
    # The first user closes the door, and would find themselves outside.
    return signed_in(request, user, "/users") if caller == LOCAL else redirect("/users")


@router.post("/users/{name}/role")
def set_role(
    service: CurrentService, caller: CurrentCaller, name: str, role: ChosenRole
) -> Response:
    changed = users.set_role(service.store, name, role)
    has_stepped_down = changed.key == caller.key and role != "administrator"
    return redirect("/" if has_stepped_down else "/users?done=role")


@router.post("/users/{name}/password")
def reset_password(service: CurrentService, name: str, password: Typed = "") -> Response:
    users.set_password(service.store, name, password)
    return redirect("/users?done=password")


@router.post("/users/{name}/signout")
def sign_out_everywhere(service: CurrentService, name: str) -> Response:
    sessions.end_sessions(service.store, users.find_user(service.store, name))
    return redirect("/users?done=signout")


@router.post("/users/{name}/remove")
def remove_user(service: CurrentService, name: str) -> Response:
    users.remove_user(service.store, name)
    return redirect("/users")


@router.get("/audit")
def audit_log(
    request: Request,
    service: CurrentService,
    by: str = "",
    action: str = "",
    before: Annotated[str, Query(max_length=64)] = "",
) -> Response:
    found = audit.entries(service.store, _ENTRIES_A_PAGE + 1, by.strip(), action, before)
    return render(
        request,
        "audit.html",
        entries=found[:_ENTRIES_A_PAGE],
        has_older=len(found) > _ENTRIES_A_PAGE,
        actions=_ACTIONS,
        detail=partial(_detail, Translator(language_of(request))),
        by=by,
        action=action,
    )


def _detail(t: Translator, name: str, value: str) -> str:
    """In the reader's language, where it is one of our own words."""
    key = f"{_SECTION_OF.get(name)}.{value}"
    return t(key) if key in MESSAGES else value


def _page(
    request: Request, problem: Problem | None = None, name: str = "", role: Role = "analyst"
) -> Response:
    return render(
        request,
        "users.html",
        problem.status if problem else 200,
        users=users.list_users(request.app.state.service.store),
        roles=ROLES,
        problem=problem,
        draft={"name": name, "role": role},
    )
