"""The page that deletes a search's matches, and the blocklist's."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from indexer.writing.blocklist import (
    BlockedField,
    all_blocks,
    block,
    find_block,
    stored_spellings,
    unblock,
)
from search.stories.deleting import count_to_delete, delete_counted, is_everything
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import Typed
from workbench.pages.shared.rendering import redirect, render
from workbench.pages.shared.view import CurrentView

router = APIRouter()


@router.get("/delete")
def count(request: Request, view: CurrentView) -> Response:
    counted = None if is_everything(view.search) else count_to_delete(view.service, view.search)
    told = request.query_params.get("deleted", "")
    deleted = int(told) if told.isdecimal() and len(told) < 12 else None
    return render(request, "delete.html", view=view, counted=counted, deleted=deleted)


@router.post("/delete")
def delete(view: CurrentView, change: CurrentChange, confirmation: Typed) -> Response:
    done = delete_counted(view.service, view.search, confirmation, change)
    return redirect(address("/delete", **view.state(), deleted=str(done.deleted)))


@router.get("/blocklist")
def blocklist(request: Request, service: CurrentService) -> Response:
    return render(request, "blocklist.html", blocks=all_blocks(service.store))


@router.post("/blocklist")
def add_block(
    service: CurrentService,
    caller: CurrentCaller,
    field: Annotated[BlockedField, Form()],
    name: Typed = "",
) -> Response:
    block(service.store, field, name, caller.name)
    return redirect("/blocklist")


@router.get("/blocklist/{block_id}/stored")
def count_stored(service: CurrentService, block_id: str) -> Response:
    listed = find_block(service.store, block_id)
    return redirect(address("/delete", **{listed.field: stored_spellings(service.store, listed)}))


@router.post("/blocklist/{block_id}/delete")
def remove_block(service: CurrentService, block_id: str) -> Response:
    unblock(service.store, block_id)
    return redirect("/blocklist")
