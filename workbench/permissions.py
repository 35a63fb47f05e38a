"""Which role each route needs. `permissions.toml` says; any other route is an administrator's."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.routing import iter_route_contexts

from accounts.callers import Caller, Role
from phrases import say
from workbench.admission import SAFE_METHODS, signed_out
from workbench.auditing import begin_change


@dataclass(frozen=True)
class Permission:
    role: Role | None
    """The least that may use the route. None: strangers too."""
    action: str
    """Its name in the audit log. Empty: it changes nothing that another person sees."""


PERMISSIONS = {
    route: Permission(None if role == "anyone" else role, action)  # type: ignore[arg-type]
    for role, routes in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
    for route, action in routes.items()
}


def permissions_of(app: FastAPI) -> dict[int, Permission]:
    """By the identity of the route, which is all that a request knows of an included router's."""
    return {
        id(route.original_route): PERMISSIONS[name]
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
        if (name := f"{method} {route.path_format}") in PERMISSIONS
    }


def check_role(request: Request) -> Permission:
    unlisted = Permission("administrator", "" if request.method in SAFE_METHODS else "other")
    permission: Permission = request.app.state.permissions.get(id(request.scope["route"]), unlisted)
    if permission.role is not None:
        caller: Caller | None = request.state.caller
        if caller is None:
            raise signed_out()
        if not caller.is_at_least(permission.role):
            role = say(f"account_error.role_{permission.role}")
            raise HTTPException(403, say("account_error.needs_role", role=role))
    return permission


async def authorize(request: Request) -> None:
    """A dependency of every route."""
    if (permission := check_role(request)).role is None:
        return
    caller: Caller = request.state.caller
    if (
        reader := request.path_params.get("user_id", request.query_params.get("user_id"))
    ) is not None:
        check_reader(caller, reader, of_bookmarks="bookmarks" in request.scope["route"].path)
    if permission.action:
        await begin_change(request, permission.action)


def check_reader(caller: Caller, reader: str, of_bookmarks: bool = False) -> None:
    """Beside users, a reader may be one of another site, for which our API recommends.

    A route that takes a reader in its body calls this itself.
    """
    is_private = of_bookmarks and caller.role != "administrator"
    if reader != caller.reader_id and (is_private or not caller.may_see_reader(reader)):
        raise HTTPException(403, say("account_error.anothers_reading"))
