"""Routes for the directory of outlets."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, ConfigDict

from corpus.outlets.directory import Listing
from search.query.outlets import entries
from search.query.outlets.entries import LoadedOutlets, Outlet
from search.query.outlets.tables import read_listings
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService, VersionRead

router = APIRouter(prefix="/api/outlets", tags=["outlets"])


class SentListing(Listing):
    model_config = ConfigDict(extra="forbid")


class OutletList(BaseModel):
    outlets: list[Outlet]


@router.get("")
def list_outlets(service: CurrentService, q: str = "") -> OutletList:
    """Every outlet, or those with a name or a domain that holds `q`. The team's own come first."""
    return OutletList(outlets=entries.list_outlets(service.store, q))


@router.post("", status_code=201)
def add_outlet(service: CurrentService, listing: SentListing) -> Outlet:
    """It applies at once, also to the articles that are stored already."""
    return entries.add_outlet(service.store, listing)


@router.post("/import")
def import_outlets(
    service: CurrentService, change: CurrentChange, file: UploadFile
) -> LoadedOutlets:
    """Load a CSV or Excel table with the columns name, aliases, domains, tier and platform."""
    loaded = entries.load_outlets(service.store, read_listings(file.file))
    change.total(added=loaded.added, updated=loaded.updated)
    return loaded


@router.get("/{outlet_id}")
def get_outlet(service: CurrentService, outlet_id: str) -> Outlet:
    return entries.find_outlet(service.store, outlet_id)


@router.put("/{outlet_id}")
def change_outlet(
    service: CurrentService, outlet_id: str, listing: SentListing, as_read: VersionRead
) -> Outlet:
    """Replace an entry, or override one that is shipped."""
    return entries.change_outlet(service.store, outlet_id, listing, as_read)


@router.delete("/{outlet_id}", status_code=204)
def remove_outlet(service: CurrentService, outlet_id: str) -> None:
    """An outlet that was overridden is as shipped again."""
    entries.remove_outlet(service.store, outlet_id)
