"""The page that deletes a search's matches, and the blocklist's."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from indexer.blocklist import BlockedField, all_blocks, block, find_block, stored_spellings, unblock
from search.stories.deleting import count_to_delete, delete_counted, is_everything
from search.web.auditing import add_details
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import address
from search.web.pages.forms import Typed
from search.web.pages.rendering import redirect, render
from search.web.pages.view import CurrentView

router = APIRouter()


@router.get("/delete")
def count(request: Request, view: CurrentView) -> Response:
    counted = None if is_everything(view.search) else count_to_delete(view.service, view.search)
    told = request.query_params.get("deleted", "")
    deleted = int(told) if told.isdecimal() and len(told) < 12 else None
    return render(request, "delete.html", view=view, counted=counted, deleted=deleted)


@router.post("/delete")
def delete(request: Request, view: CurrentView, confirmation: Typed) -> Response:
    done = delete_counted(view.service, view.search, confirmation)
    add_details(request, **view.search.model_dump(exclude_defaults=True), articles=done.deleted)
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
def remove_block(request: Request, service: CurrentService, block_id: str) -> Response:
    add_details(request, name=unblock(service.store, block_id).name)
    return redirect("/blocklist")
