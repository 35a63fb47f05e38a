"""Routes for subscriptions. None makes a request: a job polls what is due within seconds."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field

from indexer.intake.sources.overview import SourceStatus, list_sources, remove_source, status_of
from indexer.intake.subscriptions import saved
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Changes, Options, Subscription
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentCaller, CurrentService, VersionRead

router = APIRouter(prefix="/api/subscriptions", tags=["sources"])


class SubscriptionList(BaseModel):
    subscriptions: list[SourceStatus]


class AddedSubscription(SourceStatus):
    known: bool = Field(description="The address was there already, and is left as it is.")


@router.get("")
def list_subscriptions(service: CurrentService, caller: CurrentCaller) -> SubscriptionList:
    found = list_sources(service.store, "subscription", with_paths=caller.is_at_least("analyst"))
    return SubscriptionList(subscriptions=found)


@router.post("", status_code=201)
def subscribe(
    service: CurrentService, change: CurrentChange, subscription: Subscription
) -> AddedSubscription:
    """Subscribe to RSS, Atom or JSON Feed."""
    source, known = saved.subscribe(service.store, service.outbound.allowed, subscription)
    if known:
        change.changed_nothing()
    return AddedSubscription(**dict(status_of(service.store, source, with_paths=True)), known=known)


@router.post("/import")
def import_opml(
    service: CurrentService, change: CurrentChange, file: UploadFile, full_text: bool = False
) -> saved.Subscribed:
    """Subscribe to every feed in an OPML file."""
    listed = read_opml(file.file, Options(full_text=full_text))
    done = saved.subscribe_all(service.store, service.outbound.allowed, listed)
    change.total(added=done.added)
    return done


@router.patch("/{source_id}")
def change_subscription(
    service: CurrentService, source_id: str, changes: Changes, as_read: VersionRead
) -> SourceStatus:
    """Change the address or the options that are sent, and keep the rest."""
    source = saved.change_subscription(
        service.store, service.outbound.allowed, source_id, changes, as_read
    )
    return status_of(service.store, source, with_paths=True)


@router.post("/{source_id}/fetch", status_code=202)
def poll_soon(service: CurrentService, source_id: str) -> SourceStatus:
    """Make it due now, unless it is paused."""
    return status_of(service.store, saved.poll_soon(service.store, source_id), with_paths=True)


@router.delete("/{source_id}", status_code=204)
def unsubscribe(service: CurrentService, source_id: str) -> None:
    """Its articles stay."""
    remove_source(service.store, saved.find_subscription(service.store, source_id).id)
