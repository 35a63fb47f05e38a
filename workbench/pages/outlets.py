"""The page on which a team keeps its directory of outlets."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field, ValidationError

from corpus.errors import InputError
from corpus.outlets.directory import Listing
from engine.connection import Json
from engine.editing import Stale
from search.analysis.reach import unlisted_sources
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.outlets import entries
from search.query.outlets.tables import read_listings
from search.query.word_lists import parted
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import FormAsRead
from workbench.pages.shared.rendering import redirect, render_form

router = APIRouter(prefix="/outlets")

_PAGE_SIZE = 50
_UNLISTED_SHOWN = 20


class Shown(BaseModel):
    q: str = ""
    page: int = Field(default=1, ge=1)
    name: str = Field(default="", description="What the form for a new outlet begins with.")
    done: str = ""
    added: int = 0
    updated: int = 0


class TypedOutlet(BaseModel):
    """Any text will do here, so that a refused entry comes back in its form."""

    name: str = ""
    aliases: str = ""
    domains: str = ""
    tier: str = "other"
    platform: str = "other"

    def fields(self) -> Json:
        """A name may hold a comma, so only a new line parts two."""
        aliases = [*filter(None, map(str.strip, self.aliases.splitlines()))]
        return self.model_dump() | {"aliases": aliases, "domains": parted(self.domains)}


Typed = Annotated[TypedOutlet, Form()]


@router.get("")
def listing(request: Request, shown: Annotated[Shown, Query()]) -> Response:
    return _page(request, shown)


@router.post("")
def add(request: Request, service: CurrentService, typed: Typed) -> Response:
    try:
        outlet = entries.add_outlet(service.store, Listing(**typed.fields()))
    except (InputError, ValidationError) as fault:
        return _page(request, Shown(), fault, {"": typed.fields()})
    return redirect(address("/outlets", done="saved", q=outlet.name))


@router.post("/import")
def load(
    request: Request, service: CurrentService, change: CurrentChange, file: UploadFile
) -> Response:
    try:
        loaded = entries.load_outlets(service.store, read_listings(file.file))
    except InputError as fault:
        return _page(request, Shown(), fault)
    change.total(added=loaded.added, updated=loaded.updated)
    return redirect(address("/outlets", done="loaded", added=loaded.added, updated=loaded.updated))


@router.post("/{outlet_id}")
def change(
    request: Request, service: CurrentService, outlet_id: str, as_read: FormAsRead, typed: Typed
) -> Response:
    shown = Shown(q=entries.find_outlet(service.store, outlet_id).name)
    try:
        outlet = entries.change_outlet(service.store, outlet_id, Listing(**typed.fields()), as_read)
    except Stale as stale:
        return _page(request, shown, stale, {outlet_id: stale.merged}, stale.now)
    except (InputError, ValidationError) as fault:
        return _page(request, shown, fault, {outlet_id: typed.fields()}, as_read.fields)
    return redirect(address("/outlets", done="saved", q=outlet.name))


@router.post("/{outlet_id}/delete")
def remove(service: CurrentService, outlet_id: str) -> Response:
    entries.remove_outlet(service.store, outlet_id)
    return redirect("/outlets?done=removed")


def _page(
    request: Request,
    shown: Shown,
    fault: Exception | None = None,
    drafts: dict[str, Json] | None = None,
    drafted_on: Json | None = None,
) -> Response:
    """`drafts` is what was typed for an outlet, by its id, and could not be saved."""
    service, drafts = request.app.state.service, drafts or {}
    found = entries.list_outlets(service.store, shown.q)
    found.sort(key=lambda each: each.id not in drafts)
    return render_form(
        request,
        "outlets.html",
        fault,
        shown=shown,
        outlets=found[(shown.page - 1) * _PAGE_SIZE :][:_PAGE_SIZE],
        total=len(found),
        has_next=len(found) > shown.page * _PAGE_SIZE,
        unlisted=on_latest(service, Search(), unlisted_sources)[:_UNLISTED_SHOWN],
        new=drafts.get("") or TypedOutlet(name=shown.name).fields(),
        drafts=drafts,
        drafted_on=drafted_on,
    )
