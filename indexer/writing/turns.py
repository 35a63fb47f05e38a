"""Holding the write lease, and mending what an earlier holder left half done.

A failed turn may leave half a batch, or a bulk that came after its lease.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from engine.clock import WriteClock
from engine.connection import Json
from engine.errors import EngineRejected
from engine.lease import LeaseLost
from engine.store import Store
from indexer.history.replaced import delete_versions
from indexer.writing.deletions import deleted_after
from indexer.writing.index_writer import IndexWriter

_log = logging.getLogger("tingchao.writer")


def unmended(store: Store, index: str) -> list[Json]:
    """The articles that bear a failed turn's stamp, as their last write, arrival or revision."""
    if not (failed := WriteClock(store).failed_turns()):
        return []
    store.engine.refresh(index)
    stamped = [{"terms": {stamp: failed}} for stamp in ("turn", "arrived", "revised")]
    body = {"query": {"bool": {"should": stamped}}, "_source": ["id", "turn", "arrived"]}
    return [hit["_source"] for hit in store.engine.scan(index, body)]


def mend(writer: IndexWriter) -> None:
    """Their stories were worked out from articles that never came, or without some that did."""
    if not (articles := unmended(writer.store, writer.index.name)):
        return
    _log.info("Mending the stories of %d articles from an interrupted write.", len(articles))
    revived: set[str] = set()
    for turn in {each["turn"] for each in articles}:
        written = [each["id"] for each in articles if each["turn"] == turn]
        revived |= deleted_after(writer.store, turn, written)
    if revived:
        delete_versions(writer, revived)
        writer.delete(revived)
    # A monitor's mark may have passed the failed turn before its articles could be seen.
    failed = WriteClock(writer.store).failed_turns()
    unseen = {each["id"] for each in articles if each["arrived"] in failed}
    writer.regroup({each["id"] for each in articles} - revived, arriving_now=unseen)


def mend_late_writes(store: Store) -> None:
    """For a writer that was killed, and for a bulk that came after its lease had passed on."""
    finished, ended = WriteClock(store).last_ends()
    if ended > finished or unmended(store, store.index("articles")):
        with _turn(store) as writer:
            mend(writer)


@contextmanager
def write_turn(store: Store, gives_way: bool = False) -> Iterator[IndexWriter]:
    """The sole right to change the live index.

    Two writers that each looked up copies and then wrote would miss each other's articles. One
    that finds that it lost the lease on the way mends what it wrote, and raises `LeaseLost`.
    """
    try:
        with _turn(store, gives_way) as writer:
            yield writer
    except LeaseLost:
        mend_late_writes(store)
        raise


@contextmanager
def _turn(store: Store, gives_way: bool = False) -> Iterator[IndexWriter]:
    clock, writing = WriteClock(store), Event()

    def before_a_change() -> None:
        clock.confirm(turn)
        writing.set()

    with clock.hold(has_worked=writing.is_set, gives_way=gives_way) as turn:
        index = store.live("articles")
        writer = IndexWriter(store, index, turn.number, before_a_change, is_live=True)
        try:
            if turn.follows_failure:
                mend(writer)
            yield writer
        except EngineRejected:
            clock.confirm(turn)  # If it is lost, that is why: a later turn's work was in the way.
            raise
        if writing.is_set():
            clock.confirm(turn)
    if writing.is_set():
        clock.confirm_finished(turn)  # Searches see only the turns that have.
