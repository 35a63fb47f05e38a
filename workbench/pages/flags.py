"""Flagging the results of a monitor and changing the notes on them, in place."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from accounts.users import list_users
from engine.editing import Stale
from monitoring import notes
from monitoring.triage import Flagging, flag_stories, triage_of
from search.service import Service
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.addresses import ArticleId, PostedIds
from workbench.pages.shared.forms import FormAsRead, Ticked, Typed
from workbench.pages.shared.rendering import render

router = APIRouter(prefix="/parts")


class NoteForm(notes.NoteText, extra="ignore", frozen=True):
    """It also carries the text as it was read."""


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


@router.post("/monitors/{monitor_id}/notes/{note_id}")
def edit_note(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    monitor_id: str,
    note_id: str,
    shown: ArticleId,
    asked: Annotated[NoteForm, Form()],
    as_read: FormAsRead,
) -> Response:
    try:
        notes.edit_note(service, monitor_id, note_id, caller, asked, as_read)
    except Stale as stale:
        return render(request, "parts/stale_note.html", 409, stale=stale)
    return _strip(request, service, monitor_id, shown)


@router.post("/monitors/{monitor_id}/notes/{note_id}/delete")
def delete_note(
    request: Request,
    service: CurrentService,
    caller: CurrentCaller,
    monitor_id: str,
    note_id: str,
    shown: ArticleId,
) -> Response:
    notes.delete_note(service, monitor_id, note_id, caller)
    return _strip(request, service, monitor_id, shown)


@router.get("/assignees")
def assignees(request: Request, service: CurrentService) -> Response:
    users = list_users(service.store) if service.door.has_users() else []
    return render(request, "parts/assignees.html", users=users)


def _strip(request: Request, service: Service, monitor_id: str, article_id: str) -> Response:
    triage = triage_of(service, monitor_id, article_id)
    return render(request, "parts/flagged.html", stories=[(article_id, triage)])
