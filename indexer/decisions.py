"""An analyst's corrections to stories.

A decision names articles and lives in an index of its own, so it outlasts imports and rebuilds.
"""

from collections.abc import Collection

import orjson
import xxhash

from corpus.errors import InputError
from engine.gateway import delete_action, put_action
from engine.store import Store
from indexer.index_writer import IndexWriter
from indexer.neighbourhood import lookup
from indexer.stories import story_of
from indexer.writer import write_turn


def split_article(store: Store, article_id: str) -> None:
    """Make an article a story of its own, which no copy joins unless it is merged in."""
    with write_turn(store) as writer:
        story_of(store, article_id)
        index = store.index("decisions")
        is_merge = {"term": {"kind": "merge"}}
        merges = lookup(store.engine, index, "articles", [article_id], ["articles"], is_merge)
        actions = [_record(index, "split", [article_id])]
        named = {article_id}
        for merged in (set(each["articles"]) for each in merges):
            named |= merged
            if len(merged) > 2:
                actions.append(_record(index, "merge", merged - {article_id}))
            actions.append(delete_action(index, _decision_id("merge", merged)))
        _apply(writer, actions, named)


def merge_stories(store: Store, article_id: str, other_id: str) -> None:
    """Make one story of the stories of two articles."""
    if article_id == other_id:
        raise InputError("A merge needs two different articles.")
    with write_turn(store) as writer:
        stories = {story_of(store, article_id), story_of(store, other_id)}
        # Naming the witnesses too keeps the merge when one of the two is deleted or split off.
        is_witness = {"term": {"witness": True}}
        witnesses = lookup(store.engine, writer.index.name, "story", stories, ["id"], is_witness)
        named = {article_id, other_id, *(witness["id"] for witness in witnesses)}
        _apply(writer, [_record(store.index("decisions"), "merge", named)], named)


def _apply(writer: IndexWriter, actions: list[bytes], named: Collection[str]) -> None:
    writer.confirm_sole_writer()
    writer.store.engine.bulk(actions)
    writer.store.engine.refresh(writer.store.index("decisions"))
    writer.regroup(named)


def _record(index: str, kind: str, ids: Collection[str]) -> bytes:
    return put_action(index, _decision_id(kind, ids), {"kind": kind, "articles": sorted(ids)})


def _decision_id(kind: str, ids: Collection[str]) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps([kind, sorted(ids)]))
