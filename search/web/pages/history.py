"""The pages of past imports, from which one is undone."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response

from indexer.history.records import Way
from indexer.history.undoing import undo_import
from search.web.api.history import MAX_SKIPPED, get_import, list_imports
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.rendering import redirect, render

router = APIRouter(prefix="/imports")

_PAGE_SIZE = 30


@router.get("")
def listing(
    request: Request,
    service: CurrentService,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
    way: Way | Literal[""] = "",
) -> Response:
    past = list_imports(service, _PAGE_SIZE, skip, way or None)
    has_next = skip + _PAGE_SIZE < min(past.total, MAX_SKIPPED)
    paging = {"skip": skip, "size": _PAGE_SIZE, "has_next": has_next}
    return render(request, "imports.html", past=past, way=way, ways=get_args(Way), **paging)


@router.get("/{import_id}")
def details(request: Request, service: CurrentService, import_id: str) -> Response:
    return render(request, "past_import.html", past=get_import(service, import_id))


@router.post("/{import_id}/undo")
def undo(service: CurrentService, caller: CurrentCaller, import_id: str) -> Response:
    return redirect(f"/imports/{undo_import(service.store, import_id, caller.name).id}")
