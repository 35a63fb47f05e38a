"""The Sources page: what is collected, and how that goes."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from corpus.errors import InputError, NotFound
from indexer.intake.sources import overview
from indexer.intake.sources.records import find_source
from indexer.intake.sources.set_aside import clear_set_aside
from indexer.intake.subscriptions import saved
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Options, Subscription
from search.service import Service
from search.web.dependencies import CurrentService
from search.web.pages.rendering import redirect, render
from search.web.problems import problem_of

router = APIRouter()


@router.get("/sources")
def page(request: Request, service: CurrentService) -> Response:
    return _page(request, service)


@router.get("/parts/sources/{source_id}")
def row(request: Request, service: CurrentService, source_id: str) -> Response:
    status = overview.status_of(service.store, find_source(service.store, source_id))
    return render(request, "parts/source.html", source=status)


@router.post("/sources/new")
def subscribe(
    request: Request, service: CurrentService, draft: Annotated[Subscription, Form()]
) -> Response:
    try:
        source = saved.subscribe(service.store, service.outbound.allowed, draft)
    except InputError as error:
        return _page(request, service, draft, error, "not_added")
    return _back_to(source.id)


@router.post("/sources/opml")
def import_opml(request: Request, service: CurrentService, file: UploadFile) -> Response:
    try:
        listed = read_opml(file.file, Options())
        done = saved.subscribe_all(service.store, service.outbound.allowed, listed)
    except InputError as error:
        return _page(request, service, None, error, "not_opml")
    return _page(request, service, subscribed=done)


@router.post("/sources/{source_id}/edit")
def change(service: CurrentService, source_id: str, sent: Annotated[Options, Form()]) -> Response:
    # A form leaves out an empty field and an unticked box, and both are meant.
    options = Options.model_validate(dict(sent))
    return _back_to(saved.change_subscription(service.store, source_id, options).id)


@router.post("/sources/{source_id}/fetch")
def poll_soon(service: CurrentService, source_id: str) -> Response:
    return _back_to(saved.poll_soon(service.store, source_id).id)


@router.post("/sources/{source_id}/clear")
def clear(service: CurrentService, source_id: str) -> Response:
    clear_set_aside(service.store, find_source(service.store, source_id).id)
    return _back_to(source_id)


@router.post("/sources/{source_id}/delete")
def remove(service: CurrentService, source_id: str) -> Response:
    with suppress(NotFound):  # As from a second tab.
        overview.remove_source(service.store, source_id)
    return redirect("/sources")


def _back_to(source_id: str) -> Response:
    return redirect(f"/sources#source-{source_id}")


def _page(
    request: Request,
    service: Service,
    draft: Subscription | None = None,
    error: InputError | None = None,
    kind: str = "",
    subscribed: saved.Subscribed | None = None,
) -> Response:
    problem = problem_of(error) if error else None
    return render(
        request,
        "sources.html",
        problem.status if problem else 200,
        sources=overview.list_sources(service.store),
        draft=draft or Subscription(url=""),
        problem=problem,
        kind=kind,
        subscribed=subscribed,
    )
