"""The page on which a team keeps its synonym sets."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from engine.connection import Json
from engine.editing import AsRead, Stale
from search.query.synonyms import sets
from search.query.synonyms.files import read_sets, words_in
from search.query.synonyms.sets import SynonymError
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import FormAsRead, Ticked
from workbench.pages.shared.rendering import redirect, render
from workbench.problems import problem_of

router = APIRouter(prefix="/synonyms")

_PAGE_SIZE = 50

TypedWords = Annotated[str, Form(max_length=20_000)]


class Shown(BaseModel):
    q: str = ""
    page: int = Field(default=1, ge=1)
    done: str = ""
    added: int = 0
    removed: int = 0


@router.get("")
def listing(request: Request, shown: Annotated[Shown, Query()]) -> Response:
    return _page(request, shown)


@router.post("")
def add(request: Request, service: CurrentService, words: TypedWords = "") -> Response:
    try:
        sets.add_set(service.store, words_in(words))
    except SynonymError as fault:
        return _page(request, Shown(), fault, {"": words})
    return redirect("/synonyms?done=saved")


@router.post("/import")
def load(
    request: Request,
    service: CurrentService,
    change: CurrentChange,
    file: UploadFile,
    replace: Ticked = False,
) -> Response:
    try:
        loaded = sets.add_sets(service.store, read_sets(file.file), replace)
    except SynonymError as fault:
        return _page(request, Shown(), fault)
    change.total(added=loaded.added, removed=loaded.removed)
    return redirect(address("/synonyms", done="loaded", added=loaded.added, removed=loaded.removed))


@router.post("/{set_id}")
def change(
    request: Request,
    service: CurrentService,
    set_id: str,
    as_read: FormAsRead,
    words: TypedWords = "",
    turn: Annotated[int | None, Form()] = None,
) -> Response:
    stored = sets.find_set(service.store, set_id)
    shown = Shown(q=stored.words[0])
    try:
        if turn not in (None, stored.turn):  # The form of 0.2.0 sends only this.
            AsRead(str(turn)).check(stored.editable(), {"words": [*words_in(words)]})
        sets.change_set(service.store, set_id, words_in(words), as_read)
    except Stale as stale:
        return _page(request, shown, stale, {set_id: "、".join(stale.merged["words"])}, stale.now)
    except SynonymError as fault:
        return _page(request, shown, fault, {set_id: words}, as_read.fields)
    return redirect("/synonyms?done=saved")


@router.post("/{set_id}/delete")
def remove(service: CurrentService, set_id: str) -> Response:
    sets.remove_set(service.store, set_id)
    return redirect("/synonyms?done=removed")


def _page(
    request: Request,
    shown: Shown,
    fault: SynonymError | Stale | None = None,
    drafts: dict[str, str] | None = None,
    drafted_on: Json | None = None,
) -> Response:
    """`drafts` is what was typed for a set, by its id, and could not be saved."""
    found = sets.list_sets(request.app.state.service.store, shown.q)
    return render(
        request,
        "synonyms.html",
        problem_of(fault).status if fault else 200,
        shown=shown,
        sets=found[(shown.page - 1) * _PAGE_SIZE :][:_PAGE_SIZE],
        total=len(found),
        has_next=len(found) > shown.page * _PAGE_SIZE,
        fault=fault,
        drafts=drafts or {},
        drafted_on=drafted_on,
    )
