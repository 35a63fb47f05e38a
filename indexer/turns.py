"""Holding the write lease, and mending what an earlier holder left half done."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from engine.errors import EngineRejected
from engine.lease import Lease, LeaseLost
from engine.store import Store
from indexer.index_writer import IndexWriter
from indexer.mending import mend, unmended


def mend_late_writes(store: Store) -> None:
    """For a bulk that arrived after its lease had passed on, and whose sender never came back."""
    if unmended(store, store.index("articles")):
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
    lease, writing = Lease(store, "write"), Event()

    def before_a_change() -> None:
        lease.confirm(turn)
        writing.set()

    with lease.hold(has_worked=writing.is_set, gives_way=gives_way) as turn:
        writer = IndexWriter(store, store.live("articles"), turn.number, before_a_change)
        try:
            if turn.follows_failure:
                mend(writer)
            yield writer
        except EngineRejected:
            lease.confirm(turn)  # If it is lost, that is why: a later turn's work was in the way.
            raise
        if writing.is_set():
            lease.confirm(turn)
    if writing.is_set():
        lease.confirm_finished(turn)  # Searches see only the turns that have.
