"""The Sources page: what is collected, and how that goes."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Request, Response, UploadFile

from corpus.errors import InputError, NotFound
from engine.connection import Json
from engine.editing import Stale
from indexer.history.set_aside import clear_set_aside
from indexer.intake.sources import overview
from indexer.intake.sources.records import find_source
from indexer.intake.subscriptions import saved
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Changes, Options, Subscription
from search.service import Service
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService
from workbench.pages.shared.forms import FormAsRead
from workbench.pages.shared.rendering import redirect, render, render_form

router = APIRouter()


class Refusal(NamedTuple):
    """What a row's form comes back with."""

    typed: Json
    as_read: Json


@router.get("/sources")
def page(request: Request, service: CurrentService, known: str = "") -> Response:
    """`known` is the id of a subscription that somebody has just tried to add again."""
    return _page(request, service, known=known)


@router.get("/parts/sources/{source_id}")
def row(request: Request, service: CurrentService, source_id: str) -> Response:
    source = find_source(service.store, source_id)
    status = overview.status_of(service.store, source, with_paths=_keeps_sources(request))
    return render(request, "parts/source.html", source=status, refused={}, known="")


@router.post("/sources/new")
def subscribe(
    request: Request,
    service: CurrentService,
    change: CurrentChange,
    draft: Annotated[Subscription, Form()],
) -> Response:
    try:
        source, known = saved.subscribe(service.store, service.outbound.allowed, draft)
    except InputError as error:
        return _page(request, service, draft, error, "not_added")
    if known:
        change.changed_nothing()
        return redirect(f"/sources?known={source.id}#source-{source.id}")
    return _back_to(source.id)


@router.post("/sources/opml")
def import_opml(
    request: Request, service: CurrentService, change: CurrentChange, file: UploadFile
) -> Response:
    try:
        listed = read_opml(file.file, Options())
        done = saved.subscribe_all(service.store, service.outbound.allowed, listed)
    except InputError as error:
        return _page(request, service, None, error, "not_opml")
    change.total(added=done.added)
    return _page(request, service, subscribed=done)


@router.post("/sources/{source_id}/edit")
def change(
    request: Request,
    service: CurrentService,
    source_id: str,
    sent: Annotated[Changes, Form()],
    as_read: FormAsRead,
) -> Response:
    # A form leaves out an empty field and an unticked box, and both are meant.
    changes = Changes.model_validate(dict(sent))
    try:
        saved.change_subscription(
            service.store, service.outbound.allowed, source_id, changes, as_read
        )
    except Stale as stale:
        refusal = Refusal(stale.merged | {"url": changes.url}, stale.now)
        return _page(request, service, error=stale, refused={source_id: refusal})
    except NotFound:  # No row is left to say so.
        raise
    except InputError as error:
        refusal = Refusal(changes.model_dump(), as_read.fields)
        return _page(request, service, error=error, refused={source_id: refusal})
    return _back_to(source_id)


@router.post("/sources/{source_id}/fetch")
def poll_soon(service: CurrentService, source_id: str) -> Response:
    return _back_to(saved.poll_soon(service.store, source_id).id)


@router.post("/sources/{source_id}/clear")
def clear(service: CurrentService, source_id: str) -> Response:
    clear_set_aside(service.store, find_source(service.store, source_id).id)
    return _back_to(source_id)


@router.post("/sources/{source_id}/delete")
def remove(service: CurrentService, change: CurrentChange, source_id: str) -> Response:
    try:
        overview.remove_source(service.store, source_id)
    except NotFound:  # As from a second tab.
        change.changed_nothing()
    return redirect("/sources")


def _keeps_sources(request: Request) -> bool:
    return bool(request.state.caller.is_at_least("analyst"))


def _back_to(source_id: str) -> Response:
    return redirect(f"/sources#source-{source_id}")


def _page(
    request: Request,
    service: Service,
    draft: Subscription | None = None,
    error: InputError | Stale | None = None,
    failed: str = "",
    subscribed: saved.Subscribed | None = None,
    refused: dict[str, Refusal] | None = None,
    known: str = "",
) -> Response:
    return render_form(
        request,
        "sources.html",
        error,
        sources=overview.list_sources(service.store, with_paths=_keeps_sources(request)),
        draft=draft or Subscription(url=""),
        failed=failed,
        known=known,
        subscribed=subscribed,
        refused=refused or {},
    )
