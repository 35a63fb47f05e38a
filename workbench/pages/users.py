"""An administrator's pages: the users and the audit log."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from accounts import audit, sessions, users
from accounts.callers import LOCAL, ROLES, SIGN_IN_LINK, Role
from corpus.errors import InputError
from engine.editing import Stale
from monitoring.changes import ARTICLE_KEYS, read_log
from phrases import catalogue
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.forms import FormAsRead, Typed, confirmed
from workbench.pages.shared.language import Translator, language_of
from workbench.pages.shared.rendering import redirect, render, render_form
from workbench.pages.signin import signed_in

_ENTRIES_A_PAGE = 50
_ACTIONS = [key.removeprefix("audited.") for key in catalogue() if key.startswith("audited.")]
_SECTION_OF = {
    "role": "role",
    "flag": "flag",
    "tone": "tone",
    "kind": "channel",
    "every": "briefing",
    "field": "audit_word",
    "decision": "audit_word",
    "via": "audit_word",
}
# An id is left out where the entry has this detail in its place.
_NAMED_BY = dict.fromkeys(ARTICLE_KEYS, "headline") | {
    "monitor_id": "monitor",
    "channel_id": "kind",
    "source_id": "source",
    "import_id": "file",
    "set_id": "set",
    "block_id": "name",
    "decision_id": "decision",
    "token_id": "label",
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
    again: Typed = "",
) -> Response:
    try:
        user = users.add_user(service.store, name, role, confirmed(password, again))
    except InputError as error:
        return _page(request, error, name, role)
    service.door.note_user()
    # The first user closes the door, and would find themselves outside.
    if caller in (LOCAL, SIGN_IN_LINK):
        return signed_in(request, user, "/users")
    return redirect("/users")


@router.post("/users/{name}/role")
def set_role(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    name: str,
    role: ChosenRole,
    as_read: FormAsRead,
) -> Response:
    try:
        changed = users.set_role(service.store, name, role, as_read)
    except Stale as stale:
        return _page(request, stale, refused={users.id_of(name): stale})
    has_stepped_down = changed.key == caller.key and role != "administrator"
    return redirect("/" if has_stepped_down else "/users?done=role")


@router.post("/users/{name}/password")
def reset_password(
    request: Request, service: CurrentService, name: str, password: Typed = "", again: Typed = ""
) -> Response:
    try:
        users.reset_password(service.store, name, confirmed(password, again))
    except InputError as error:
        return _page(request, error)
    return redirect("/users?done=reset")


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
    found = read_log(service.store, _ENTRIES_A_PAGE + 1, by, action, before)
    return render(
        request,
        "audit.html",
        entries=found[:_ENTRIES_A_PAGE],
        has_older=len(found) > _ENTRIES_A_PAGE,
        actions=_ACTIONS,
        details=partial(_details, Translator(language_of(request))),
        by=by,
        action=action,
    )


def _details(t: Translator, entry: audit.Entry) -> list[tuple[str, str]]:
    return [
        (name, _detail(t, name, value))
        for name, value in entry.details.items()
        if _NAMED_BY.get(name) not in entry.details
        and not (name == "host" and value == entry.details.get("source"))
    ]


def _detail(t: Translator, name: str, value: str) -> str:
    """In the reader's language, where it is one of our own words."""
    if (phrase := f"audit_detail.{name}") in catalogue():
        return t(phrase, value=value)
    key = f"{_SECTION_OF.get(name)}.{value}"
    return t(key) if key in catalogue() else value


def _page(
    request: Request,
    error: InputError | Stale | None = None,
    name: str = "",
    role: Role = "analyst",
    refused: dict[str, Stale] | None = None,
) -> Response:
    return render_form(
        request,
        "users.html",
        error,
        users=users.list_users(request.app.state.service.store),
        roles=ROLES,
        refused=refused or {},
        draft={"name": name, "role": role},
    )
