"""Deleting many articles, a few hundred in each turn of the write lease."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta

from more_itertools import chunked

from corpus.document import UNDATED
from engine.clock import turn_at
from engine.connection import Json
from engine.store import Store
from indexer.writing.turns import write_turn
from indexer.writing.writer import delete_traced

ARTICLES_A_TURN = 500
STAMPS = ("id", "digest", "arrived")

Spared = Callable[[Collection[str]], Collection[str]]
"""Gives those among some articles' ids that must stay."""


def delete_unchanged(
    store: Store, seen: Iterable[Json], spared: Spared = lambda _: ()
) -> Iterator[int]:
    """Delete the articles whose `STAMPS` are still as seen. Yields how many each turn took."""
    for some in chunked(seen, ARTICLES_A_TURN):
        batch = {each["id"]: each for each in some}
        with write_turn(store) as writer:
            stored = store.engine.get(writer.index.name, list(batch), STAMPS)
            ids = {id_ for id_ in stored if stored[id_] == batch[id_]}
            if ids := ids.difference(spared(ids)):
                delete_traced(writer, ids)
        yield len(ids)


def delete_old(
    store: Store, days: float, spared: Spared, on_progress: Callable[[int, int], None]
) -> int:
    """Those published more than `days` ago. An undated article's age counts from its arrival."""
    limit = datetime.now(UTC) - timedelta(days)
    dated = {"range": {"oldest": {"lt": round(limit.timestamp() * 1000)}}}
    undated = [{"term": {"oldest": UNDATED}}, {"range": {"arrived": {"lt": turn_at(limit)}}}]
    query = {"bool": {"should": [dated, {"bool": {"filter": undated}}]}}
    index = store.index("articles")
    deleted, total = 0, store.engine.count(index, query)
    # A story's earliest copies go last, since replacing those means reading all the others.
    body = {"query": query, "sort": ["newest"], "_source": STAMPS}
    hits = store.engine.scan(index, body, ARTICLES_A_TURN)
    for step in delete_unchanged(store, (hit["_source"] for hit in hits), spared):
        deleted += step
        on_progress(deleted, total)
    return deleted
