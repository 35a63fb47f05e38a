"""Putting right what a failed turn left: half a batch, or a bulk that came after its lease."""

import logging

from engine.connection import Json
from engine.lease import Lease
from engine.store import Store
from indexer.deletions import deleted_after
from indexer.index_writer import IndexWriter

_log = logging.getLogger("tingchao.writer")


def unmended(store: Store, index: str) -> list[Json]:
    """The articles that bear a failed turn's stamp, as their last write or as their arrival."""
    if not (failed := Lease(store, "write").failed_turns()):
        return []
    store.engine.refresh(index)
    stamped = [{"terms": {stamp: failed}} for stamp in ("turn", "arrived")]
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
        writer.delete(revived)
    # A monitor's mark may have passed the failed turn before its articles could be seen.
    failed = Lease(writer.store, "write").failed_turns()
    unseen = {each["id"] for each in articles if each["arrived"] in failed}
    writer.regroup({each["id"] for each in articles} - revived, arriving_now=unseen)
