"""A new index from the stored articles, made while searches and writes go on in the old one.

A rebuild of an outdated index is an upgrade. That one saves checkpoints, and is carried on if it
is stopped; any other starts again.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from more_itertools import chunked

from corpus.tone.model import ToneModel
from engine.builds import Build, bytes_of_index, free_bytes, sole_build
from engine.clock import WriteClock
from engine.connection import Json
from engine.dictionary import save_dictionary
from engine.errors import DiskFull
from engine.migrations import is_outdated
from engine.store import IndexVersion, Store, current_meta
from engine.upgrade import Checkpoint, read_checkpoint, save_checkpoint
from indexer.tones.models import forget_model, model_name, pack, save_model
from indexer.upkeep.copying import copy_articles, stored_articles, stretches
from indexer.writing.batches import BATCH_ARTICLES
from indexer.writing.deletions import deleted_after, forget_deletions
from indexer.writing.index_writer import IndexWriter
from phrases import say

_log = logging.getLogger("tingchao.rebuild")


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


# Writers wait while the last changes are copied, so those must be few.
_FEW_CHANGES = 500
# Segments take room twice while they are merged.
_ROOM_TO_MERGE = 1.3


def rebuild(
    store: Store,
    words: Sequence[str] | None = None,
    on_progress: Callable[[int], None] = lambda _: None,
    *,
    only_if_outdated: bool = False,
    tone_model: ToneModel | None = None,
) -> int:
    """Returns the number of articles.

    `words` replaces the user dictionary and `tone_model` the model; None keeps them.
    `on_progress` is given the size of each batch that was copied.
    """
    clock = WriteClock(store)
    with sole_build(store) as build:
        old = store.live("articles")
        if only_if_outdated and not is_outdated(old.meta):
            return store.engine.count(old.name)
        dictionary = old.meta["dictionary"] if words is None else save_dictionary(store, words)
        model = model_name(old) if tone_model is None else save_model(store, pack(tone_model))
        meta = {"dictionary": dictionary, "tone_model": model}
        writer, start = _carry_on(build, old, meta, on_progress) or _begin(build, old, meta)
        _copy(writer, start, on_progress, resumable=is_outdated(old.meta))

        copied_until = start.began_after
        while True:
            finished = clock.last_finished()
            if len(changes := changes_to(store, old.name, copied_until)) <= _FEW_CHANGES:
                break
            catch_up(writer, changes, on_progress)
            copied_until = finished

        with clock.hold() as turn:
            catch_up(writer, changes_to(store, old.name, copied_until), on_progress)
            clock.confirm(turn)
            build.swap_in()

        save_checkpoint(store, None)
        forget_model(store, old)
        forget_deletions(store, until=turn.number)
        return store.engine.count(writer.index.name)


def _begin(build: Build, old: IndexVersion, meta: Json) -> tuple[IndexWriter, Checkpoint]:
    _require_room(build, old.name)
    began_after = WriteClock(build).last_finished()
    new = build.add("articles", meta)
    writer = IndexWriter(build, new, began_after, build.confirm)
    return writer, Checkpoint(old.name, new.name, began_after)


def _carry_on(
    build: Build, old: IndexVersion, meta: Json, on_progress: Callable[[int], None]
) -> tuple[IndexWriter, Checkpoint] | None:
    checkpoint = read_checkpoint(build)
    new = build.take_over("articles", checkpoint.target) if checkpoint else None
    if not (checkpoint and new and new.meta == current_meta("articles") | meta):
        return None
    _require_room(build, old.name, taken=bytes_of_index(build.engine, new.name))
    _log.info("Carrying on the upgrade after %s articles.", f"{checkpoint.copied:,}")
    on_progress(checkpoint.copied)
    writer = IndexWriter(build, new, checkpoint.began_after, build.confirm)
    # The last batch may be there only in part, and be grouped as if it were whole.
    unsure = {"range": {"arrived": {"gt": checkpoint.arrived_until}}}
    for ids in chunked(ids_of(build, new.name, unsure), BATCH_ARTICLES):
        writer.regroup(ids)
    return writer, checkpoint


def _copy(
    writer: IndexWriter, start: Checkpoint, on_progress: Callable[[int], None], resumable: bool
) -> None:
    store = writer.store
    # Reading runs ahead of writing, so a checkpoint waits here until its articles are written.
    ahead = deque([start])
    written = start.copied

    def documents() -> Iterator[Json]:
        read = start.copied
        for stretch in stretches(store, start.source, start.arrived_until):
            for document in stored_articles(store, start.source, stretch.query):
                read += 1
                yield document
            ahead.append(replace(start, arrived_until=stretch.until, copied=read))

    def save_reached() -> None:
        while ahead and ahead[0].copied <= written:
            reached = ahead.popleft()
            if resumable:
                writer.confirm_sole_writer()
                save_checkpoint(store, reached)

    def note_batch(size: int) -> None:
        nonlocal written
        written += size
        save_reached()
        on_progress(size)

    save_reached()
    copy_articles(writer, documents(), note_batch)
    save_reached()


def _require_room(store: Store, index: str, taken: int = 0) -> None:
    needed = round(_ROOM_TO_MERGE * bytes_of_index(store.engine, index)) - taken
    if needed > (free := free_bytes(store.engine)):
        raise DiskFull(
            say("engine_error.no_room", needed=needed / 1000000.0, free=free / 1000000.0)
        )
