"""Ending the time in which an import can be undone, and freeing the versions that it kept."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from more_itertools import chunked

from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.history.records import BY_HAND, IN_FORCE, ImportRecord
from indexer.history.replaced import Replaced
from indexer.turns import write_turn

_AT_ONCE = 1_000


def expire_imports(store: Store, days: float, on_step: Callable[[], None] = lambda: None) -> None:
    """The records of files that people imported stay. The others are too many, and go."""
    records, limit = Records(store, ImportRecord), datetime.now(UTC) - timedelta(days)
    collected = {"bool": {"must_not": {"terms": {"way": BY_HAND}}}}
    due = {
        "filter": [
            {"range": {"written_at": {"lt": limit.isoformat()}}},
            {"bool": {"should": [{"terms": {"state": IN_FORCE}}, collected]}},
        ],
        "must_not": {"term": {"state": "undoing"}},
    }
    records.refresh()
    while records.count({"bool": due}):
        with write_turn(store):  # An undo begins in a turn, too.
            records.refresh()
            old = records.page(["_doc"], _AT_ONCE, query={"bool": due})
            records.put(*(each.but(state="expired") for each in old if each.way in BY_HAND))
            records.remove(*(each.id for each in old if each.way not in BY_HAND))
        on_step()
    forget_versions(store, {"range": {"turn": {"lt": round(limit.timestamp() * 1000)}}}, on_step)


def forget_versions(store: Store, query: Json, on_step: Callable[[], None] = lambda: None) -> None:
    """Those among the matches that no undo can need any more."""
    if not store.is_used(Replaced.KIND):
        return
    versions = Records(store, Replaced)
    versions.refresh()
    hits = store.engine.scan(store.index(Replaced.KIND), {"query": query, "_source": ["import_id"]})
    for some in chunked(hits, _AT_ONCE):
        kept_by = {hit["_id"]: hit["_source"]["import_id"] for hit in some}
        imports = Records(store, ImportRecord).get_all(list(set(kept_by.values())))
        needed = {each.id for each in imports.values() if each.can_be_undone}
        versions.remove(*(key for key in kept_by if kept_by[key] not in needed))
        on_step()
