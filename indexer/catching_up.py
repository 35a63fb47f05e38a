"""Bringing a build up to date with what was written to the live index while it was filled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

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
    for ids in in_batches(changes.deleted):
        writer.delete(set(ids) - engine.get(changes.index, ids, ["id"]).keys())
    # A split or a merge stamps its articles without changing them, so `put` passes them over.
    copied_before = [
        list(engine.get(writer.index.name, ids, ["id"])) for ids in in_batches(changes.written)
    ]
    written = stored_articles(writer.store, changes.index, _later_than(changes.after))
    copy_articles(writer, written, on_progress)
    for ids in filter(None, copied_before):
        writer.regroup(ids)


def ids_of(store: Store, index: str, query: Json) -> list[str]:
    store.engine.refresh(index)
    return [hit["_id"] for hit in store.engine.scan(index, {"query": query, "_source": False})]


def in_batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[at : at + BATCH_ARTICLES] for at in range(0, len(ids), BATCH_ARTICLES))


def _later_than(turn: int) -> Json:
    return {"range": {"turn": {"gt": turn}}}
