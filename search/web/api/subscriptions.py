"""Routes for subscriptions. None makes a request: a job polls what is due within seconds."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel

from indexer.intake.sources.overview import SourceStatus, list_sources, remove_source, status_of
from indexer.intake.subscriptions import saved
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Options, Subscription
from search.web.dependencies import CurrentService

router = APIRouter(prefix="/api/subscriptions", tags=["sources"])


class SubscriptionList(BaseModel):
    subscriptions: list[SourceStatus]


@router.get("")
def list_subscriptions(service: CurrentService) -> SubscriptionList:
    return SubscriptionList(subscriptions=list_sources(service.store, "subscription"))


@router.post("", status_code=201)
def subscribe(service: CurrentService, subscription: Subscription) -> SourceStatus:
    """Subscribe to RSS, Atom or JSON Feed. An address that is there already is left as it is."""
    source = saved.subscribe(service.store, service.outbound.allowed, subscription)
    return status_of(service.store, source)


@router.post("/import")
def import_opml(
    service: CurrentService, file: UploadFile, full_text: bool = False
) -> saved.Subscribed:
    """Subscribe to every feed in an OPML file."""
    listed = read_opml(file.file, Options(full_text=full_text))
    return saved.subscribe_all(service.store, service.outbound.allowed, listed)


@router.patch("/{source_id}")
def change_subscription(service: CurrentService, source_id: str, options: Options) -> SourceStatus:
    """Change the options that are sent, and keep the others."""
    return status_of(service.store, saved.change_subscription(service.store, source_id, options))


@router.post("/{source_id}/fetch", status_code=202)
def poll_soon(service: CurrentService, source_id: str) -> SourceStatus:
    """Make it due now, unless it is paused."""
    return status_of(service.store, saved.poll_soon(service.store, source_id))


@router.delete("/{source_id}", status_code=204)
def unsubscribe(service: CurrentService, source_id: str) -> None:
    """Its articles stay."""
    remove_source(service.store, saved.find_subscription(service.store, source_id).id)
