"""Flagging the results of a monitor, in place."""

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from search.access.users import list_users
from search.monitors.triage import Flagging, flag_stories
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import PostedIds
from search.web.pages.forms import Ticked, Typed
from search.web.pages.rendering import render

router = APIRouter(prefix="/parts")


@router.post("/monitors/{monitor_id}/flags")
def flag(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    monitor_id: str,
    ids: PostedIds,
    flag: Typed = "",
    note: Typed = "",
    assignee: Typed = "",
    unassign: Ticked = False,
) -> Response:
    """Answers with the new strip of each story, in the order of `ids`."""
    assigned = "" if unassign else assignee.strip() or None
    try:
        asked = Flagging.model_validate(
            {"ids": ids, "flag": flag or None, "note": note, "assignee": assigned}
        )
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    triage = flag_stories(service, monitor_id, caller, asked)
    return render(request, "parts/flagged.html", stories=[(each, triage[each]) for each in ids])


@router.get("/assignees")
def assignees(request: Request, service: CurrentService) -> Response:
    users = list_users(service.store) if service.door.has_users() else []
    return render(request, "parts/assignees.html", users=users)
