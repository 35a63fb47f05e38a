"""Bringing a build up to date with what was written to the live index while it was filled."""

from collections.abc import Callable
from dataclasses import dataclass

from more_itertools import chunked

from engine.connection import Json
from engine.store import Store
from indexer.batches import BATCH_ARTICLES
from indexer.copying import copy_articles, stored_articles
from indexer.deletions import deleted_after
from indexer.index_writer import IndexWriter


@dataclass(frozen=True)
class Changes:
    index: str
    after: int
    written: list[str]
    deleted: list[str]

    def __len__(self) -> int:
        return len(self.written) + len(self.deleted)


def changes_to(store: Store, index: str, after: int) -> Changes:
    deleted = sorted(deleted_after(store, after))
    return Changes(index, after, ids_of(store, index, _later_than(after)), deleted)


def catch_up(writer: IndexWriter, changes: Changes, on_progress: Callable[[int], None]) -> None:
    engine = writer.store.engine
    for ids in chunked(changes.deleted, BATCH_ARTICLES):
        writer.delete(set(ids) - engine.get(changes.index, ids, ["id"]).keys())
    # A split or a merge stamps its articles without changing them, so `put` passes them over.
    copied_before = [
        list(engine.get(writer.index.name, ids, ["id"]))
        for ids in chunked(changes.written, BATCH_ARTICLES)
    ]
    written = stored_articles(writer.store, changes.index, _later_than(changes.after))
    copy_articles(writer, written, on_progress)
    for ids in filter(None, copied_before):
        writer.regroup(ids)


def ids_of(store: Store, index: str, query: Json) -> list[str]:
    store.engine.refresh(index)
    return [hit["_id"] for hit in store.engine.scan(index, {"query": query, "_source": False})]


def _later_than(turn: int) -> Json:
    return {"range": {"turn": {"gt": turn}}}
