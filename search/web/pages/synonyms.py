"""The page on which a team keeps its synonym sets."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from search.query.synonyms import sets
from search.query.synonyms.files import read_sets, words_in
from search.query.synonyms.sets import SynonymError
from search.web.dependencies import CurrentService
from search.web.pages.addresses import address
from search.web.pages.forms import Ticked
from search.web.pages.rendering import redirect, render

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
    file: UploadFile,
    replace: Ticked = False,
) -> Response:
    try:
        loaded = sets.add_sets(service.store, read_sets(file.file), replace)
    except SynonymError as fault:
        return _page(request, Shown(), fault)
    return redirect(address("/synonyms", done="loaded", added=loaded.added, removed=loaded.removed))


@router.post("/{set_id}")
def change(
    request: Request,
    service: CurrentService,
    set_id: str,
    words: TypedWords = "",
    turn: Annotated[int | None, Form()] = None,
) -> Response:
    try:
        sets.change_set(service.store, set_id, words_in(words), turn)
    except SynonymError as fault:
        first_word = sets.find_set(service.store, set_id).words[0]
        return _page(request, Shown(q=first_word), fault, {set_id: words})
    return redirect("/synonyms?done=saved")


@router.post("/{set_id}/delete")
def remove(service: CurrentService, set_id: str) -> Response:
    sets.remove_set(service.store, set_id)
    return redirect("/synonyms?done=removed")


def _page(
    request: Request,
    shown: Shown,
    fault: SynonymError | None = None,
    drafts: dict[str, str] | None = None,
) -> Response:
    """`drafts` is what was typed for a set, by its id, and could not be saved."""
    found = sets.list_sets(request.app.state.service.store, shown.q)
    return render(
        request,
        "synonyms.html",
        400 if fault else 200,
        shown=shown,
        sets=found[(shown.page - 1) * _PAGE_SIZE :][:_PAGE_SIZE],
        total=len(found),
        has_next=len(found) > shown.page * _PAGE_SIZE,
        fault=fault,
        drafts=drafts or {},
    )
