"""Routes that record what readers did, and forget a reader."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query
from pydantic import BaseModel, Field

from corpus.errors import InputError
from engine.consents import declined_among
from indexer.files import ReadOptions, parse_time
from recommend.bookmarks import MAX_LISTED, bookmark_page, remove_bookmark
from recommend.events import MAX_READER_CHARS, Event, event_of, forget_reader, record_events
from search.stories.articles import ArticleView, view_of
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.permissions import check_reader

MAX_BATCH = 10_000
_EXAMPLE = {"user_id": "u1", "item_id": "a1", "action": "view", "timestamp": "2024-03-01 08:30"}

ReaderId = Annotated[str, Path(min_length=1, max_length=MAX_READER_CHARS)]

router = APIRouter(prefix="/api", tags=["recommendation"])


class EventReceipt(BaseModel):
    new: int
    repeated: int = Field(description="Sent before, and counted once.")
    declined: int = Field(default=0, description="Left out, since their user stopped recording.")


class Bookmarks(BaseModel):
    hits: list[ArticleView]
    total: int = 0
    pages: int = 1


@router.post("/events", response_model_exclude_defaults=True)
def add_events(
    service: CurrentService,
    caller: CurrentCaller,
    records: Annotated[list[dict[str, Any]], Body(max_length=MAX_BATCH, examples=[[_EXAMPLE]])],
    wait: Annotated[bool, Query(description="Return only once the events count.")] = False,
) -> EventReceipt:
    """Record up to 10,000 events, which count within a second or two.

    `action` is view (the default), like, bookmark, comment, follow or share. `timestamp` defaults
    to now; give one, and a retry is recognised. If any event is faulty, none is recorded.
    """
    options = ReadOptions(zone=service.zone)
    events = [_event(place, record, options) for place, record in enumerate(records)]
    for event in events:
        check_reader(caller, event.user_id)
    new = record_events(service.store, events, wait=wait)
    unwilling = declined_among(service.store, (event.user_id for event in events))
    declined = sum(event.user_id in unwilling for event in events)
    return EventReceipt(new=new, repeated=max(len(events) - new - declined, 0), declined=declined)


@router.delete("/readers/{user_id:path}", status_code=204)
def delete_reader(service: CurrentService, user_id: ReaderId) -> None:
    """Delete a reader's events and impressions. Their part in scores goes with the next build."""
    forget_reader(service.store, user_id)


@router.get("/bookmarks")
def list_bookmarks(
    service: CurrentService,
    user_id: str,
    page: Annotated[int, Query(ge=1)] = 1,
    size: Annotated[int, Query(ge=1, le=MAX_LISTED)] = MAX_LISTED,
) -> Bookmarks:
    """The articles for which the reader has a `bookmark` event, the latest first."""
    found = bookmark_page(service.store, user_id, page, size)
    hits = [view_of(service, each) for each in found.articles]
    return Bookmarks(hits=hits, total=found.total, pages=found.pages)


@router.delete("/bookmarks", status_code=204)
def delete_bookmark(service: CurrentService, user_id: str, item_id: str) -> None:
    """Delete the reader's `bookmark` events for one article."""
    remove_bookmark(service.store, user_id, item_id)


def _event(place: int, record: dict[str, Any], options: ReadOptions) -> Event:
    try:
        return event_of(record | {"timestamp": parse_time(record.get("timestamp"), options)})
    except InputError as error:
        raise InputError(
            f"Nothing was recorded. Fix the event at index {place}: {error}"
        ) from error
