"""Carrying a decision out in steps, so that no turn of the write lease grows with a story.

The record is stored first, marked as unfinished. The stories' witnesses move in the same turn, and
the other copies a batch at a turn. Every step is safe to repeat, so whoever finds the mark after a
crash finishes the work: the next decision, or the service's job.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine.connection import Json
from engine.lease import Lease, LeaseUnavailable
from engine.records import Records
from engine.store import Store
from indexer.decision_records import Decision, Unfinished
from indexer.index_writer import IndexWriter
from indexer.turns import write_turn

COPIES_A_TURN = 500

_IS_UNFINISHED = {"exists": {"field": "unfinished.index"}}


@contextmanager
def deciding(store: Store) -> Iterator[IndexWriter]:
    """A turn in which to `begin` a decision, which is finished on the way out.

    One decision is made at a time, so each sees whole stories.
    """
    with Lease(store, "decisions").hold():
        _carry_on(store)
        with write_turn(store) as writer:
            yield writer
        for decision in _unfinished(store):
            _finish(store, decision)


def begin(writer: IndexWriter, decision: Decision, stories: list[int]) -> Decision:
    """`stories` are those in which copies that the decision does not name may have to move."""
    unfinished = Unfinished(index=writer.index.name, stories=stories)
    writer.confirm_sole_writer()
    Records(writer.store, Decision).put(decision.but(unfinished=unfinished))
    writer.regroup(decision.witnesses)
    return decision


def finish_decisions(store: Store) -> None:
    """Those whose process was killed. One that is still being carried out is left to its maker."""
    if _unfinished(store):
        with suppress(LeaseUnavailable), Lease(store, "decisions").hold(patience=0):
            _carry_on(store)


def _carry_on(store: Store) -> None:
    for decision in _unfinished(store):
        with write_turn(store) as writer:
            writer.regroup(decision.witnesses)
        _finish(store, decision)


def _unfinished(store: Store) -> list[Decision]:
    return list(Records(store, Decision).find(_IS_UNFINISHED))


def _finish(store: Store, decision: Decision) -> None:
    for ids in _followers(store, decision.unfinished.stories if decision.unfinished else []):
        with write_turn(store) as writer:
            writer.move_misplaced([*decision.witnesses, *ids])
    Records(store, Decision).update(decision.id, lambda stored: stored.but(unfinished=None))


def _followers(store: Store, stories: list[int]) -> Iterator[list[str]]:
    """The copies beyond these stories' witnesses, each batch as they stand by then."""
    query = {"bool": {"filter": [{"terms": {"story": stories}}, {"term": {"witness": False}}]}}
    body: Json = {"query": query, "sort": ["key"], "size": COPIES_A_TURN, "_source": False}
    while hits := store.engine.search(store.index("articles"), body)["hits"]["hits"]:
        yield [hit["_id"] for hit in hits]
        body["search_after"] = hits[-1]["sort"]
