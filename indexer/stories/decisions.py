"""Splitting and merging stories, and undoing either.

A decision is carried out in steps, so that no turn of the write lease grows with a story.
The record is stored first, marked as unfinished. The stories' witnesses move in the same turn, and
the other copies a batch at a turn. Every step is safe to repeat, so whoever finds the mark after a
crash finishes the work: the next decision, or the service's job.
"""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from corpus.document import article_in
from corpus.errors import InputError, NotFound, OverLimit
from corpus.reprints.decisions import Kind, closeness
from corpus.reprints.grouping import MAX_WITNESSES
from corpus.reprints.sketch import sketch_of
from engine.connection import Json
from engine.lease import Lease, LeaseUnavailable
from engine.records import Records
from engine.store import Store
from indexer.stories.decision_records import Decision, Unfinished
from indexer.stories.handing_over import Departure
from indexer.stories.lookups import story_of
from indexer.stories.neighbourhood import SKETCHED_FIELDS
from indexer.stories.placing import Placer
from indexer.writing.index_writer import IndexWriter
from indexer.writing.turns import write_turn
from phrases import say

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


MAX_SPLIT = 100
MAX_COMPARED = 500
"""Later copies are compared with this many of the articles that a split left behind."""


def split_article(store: Store, article_id: str) -> Decision | None:
    return split_articles(store, [article_id])


def split_articles(store: Store, ids: Collection[str]) -> Decision | None:
    """Make one new story of some articles of a story. None if they are all of it already."""
    moved = list(dict.fromkeys(ids))
    if not moved:
        raise InputError(say("story_error.empty_split"))
    if len(moved) > MAX_SPLIT:
        raise OverLimit(say("story_error.large_split", limit=MAX_SPLIT))
    with deciding(store) as writer:
        story, *others = {story_of(store, article_id) for article_id in moved}
        if others:
            raise InputError(say("story_error.different_stories"))
        if not (stayed := _left_behind(store, story, moved)):
            return None
        writer.hand_over(Departure(split_off=moved))
        sizes = len(moved), size_of(store, story) - len(moved)
        return begin(writer, _new("split", writer.turn, moved, stayed, sizes), stories=[])


def merge_stories(store: Store, article_id: str, other_id: str) -> Decision | None:
    """Make one story of the stories of two articles. None if they are one already."""
    if article_id == other_id:
        raise InputError(say("story_error.merge_of_one"))
    with deciding(store) as writer:
        story = {each: story_of(store, each) for each in (other_id, article_id)}
        if story[article_id] == story[other_id]:
            return None
        size = {each: size_of(store, story[each]) for each in story}
        smaller, larger = sorted(story, key=size.__getitem__)
        moved, stayed = (_stand_ins(store, story[each], each) for each in (smaller, larger))
        decision = _new("merge", writer.turn, moved, stayed, (size[smaller], size[larger]))
        return begin(writer, decision, stories=[story[smaller]])


def undo_decision(store: Store, decision_id: str) -> Decision:
    """Leave the stories as they would be had it never been made. Safe to repeat."""
    with deciding(store) as writer:
        if not (decision := Records(store, Decision).get(decision_id)):
            raise NotFound(say("story_error.no_decision", id=decision_id))
        if decision.undone:
            return decision
        near = Placer(store, writer.index).neighbourhood()
        near.grow((), set(), decision.witnesses)
        return begin(writer, decision.but(undone=True), sorted(near.stories))


def size_of(store: Store, story: int) -> int:
    return store.engine.count(store.index("articles"), {"term": {"story": story}})


def _new(
    kind: Kind, turn: int, moved: list[str], stayed: list[str], sizes: tuple[int, int]
) -> Decision:
    return Decision(
        id=secrets.token_hex(6),
        kind=kind,
        articles=moved + stayed,
        turn=turn,
        moved=len(moved),
        sizes=sizes,
    )


def _left_behind(store: Store, story: int, moved: list[str]) -> list[str]:
    """The earliest of the others, and any beyond those that have the body of one that moves."""
    bodies = store.engine.get(store.index("articles"), moved, ["body_key"]).values()
    is_other = {"bool": {"must_not": {"ids": {"values": moved}}}}
    is_twin = {"terms": {"body_key": [each["body_key"] for each in bodies]}}
    earliest = _earliest(store, story, MAX_COMPARED, ["id"], is_other)
    twins = _earliest(store, story, MAX_SPLIT, ["id"], is_other, is_twin)
    return list(dict.fromkeys(each["id"] for each in earliest + twins))


def _stand_ins(store: Store, story: int, article_id: str) -> list[str]:
    """The article, and then its closest copies, which keep the merge if it is deleted."""
    own = store.engine.get(store.index("articles"), [article_id], SKETCHED_FIELDS)[article_id]
    witnesses = _earliest(store, story, MAX_COMPARED, SKETCHED_FIELDS, {"term": {"witness": True}})
    sketch, *copies = (sketch_of(article_in(each, store.zone)) for each in (own, *witnesses))
    copies.sort(key=lambda each: closeness(sketch, each), reverse=True)
    return list(dict.fromkeys(each.id for each in (sketch, *copies)))[:MAX_WITNESSES]


def _earliest(
    store: Store, story: int, size: int, fields: Collection[str], *filters: Json
) -> list[Json]:
    query = {"bool": {"filter": [{"term": {"story": story}}, *filters]}}
    body = {"query": query, "sort": ["oldest", "key"], "size": size, "_source": list(fields)}
    hits = store.engine.search(store.index("articles"), body)["hits"]["hits"]
    return [hit["_source"] for hit in hits]
