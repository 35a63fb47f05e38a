"""A reader's bookmarks are their `bookmark` events."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from corpus.document import StoredArticle
from engine.connection import Json
from engine.records import remove_matching
from engine.store import Store
from recommend.catalogue import EngineCatalogue
from recommend.events import Event, record_events

MAX_LISTED = 200


@dataclass(frozen=True)
class BookmarkPage:
    articles: list[StoredArticle]
    number: int
    pages: int
    total: int


def bookmark_page(
    store: Store, user_id: str, number: int = 1, size: int = MAX_LISTED
) -> BookmarkPage:
    """The latest first. Articles that are not in the index take up no place."""
    search = {"query": _bookmarks(user_id=user_id), "sort": [{"timestamp": "desc"}, "item_id"]}
    hits = store.engine.scan(store.index("events"), search)
    marked = dict.fromkeys(hit["_source"]["item_id"] for hit in hits)
    catalogue = EngineCatalogue(store)
    present = catalogue.stories(marked)
    ids = [each for each in marked if each in present]
    articles = catalogue.articles(ids[(number - 1) * size : number * size]).values()
    pages = max(math.ceil(len(ids) / size), 1)
    return BookmarkPage([stored for stored, _ in articles], number, pages, len(ids))


def is_bookmarked(store: Store, user_id: str, item_id: str) -> bool:
    query = _bookmarks(user_id=user_id, item_id=item_id)
    return store.engine.count(store.index("events"), query) > 0


def bookmarked_among(store: Store, item_ids: Collection[str]) -> set[str]:
    """By any reader."""
    index = store.index("events")
    store.engine.refresh(index)
    query = {"bool": {"filter": [_bookmarks(), {"terms": {"item_id": list(item_ids)}}]}}
    hits = store.engine.scan(index, {"query": query, "_source": ["item_id"]})
    return {hit["_source"]["item_id"] for hit in hits}


def remove_bookmark(store: Store, user_id: str, item_id: str) -> None:
    remove_matching(store, "events", _bookmarks(user_id=user_id, item_id=item_id))


def move_bookmarks(store: Store, from_user: str, to_user: str, made_before: datetime) -> None:
    """They keep their times. A move that is cut short can be repeated, and doubles nothing."""
    early = {"range": {"timestamp": {"lte": round(made_before.timestamp() * 1000)}}}
    query = {"bool": {"filter": [_bookmarks(user_id=from_user), early]}}
    found = [hit["_source"] for hit in store.engine.scan(store.index("events"), {"query": query})]
    moved = [
        Event(
            user_id=to_user,
            item_id=each["item_id"],
            action="bookmark",
            timestamp=datetime.fromtimestamp(each["timestamp"] / 1000, UTC),
        )
        for each in found
    ]
    if moved:
        record_events(store, moved, wait=True)
        remove_matching(store, "events", query)


def _bookmarks(**wanted: str) -> Json:
    terms = wanted | {"action": "bookmark"}
    return {"bool": {"filter": [{"term": {name: value}} for name, value in terms.items()]}}
