"""Splitting and merging stories, and undoing either."""

import secrets
from collections.abc import Collection

from corpus.decisions import Kind, closeness
from corpus.document import article_in
from corpus.errors import InputError, NotFound, OverLimit
from corpus.grouping import MAX_WITNESSES
from corpus.sketch import sketch_of
from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.decision_records import Decision
from indexer.findings import SKETCHED_FIELDS
from indexer.moving import begin, deciding
from indexer.neighbourhood import Neighbourhood
from indexer.stories import story_of

MAX_SPLIT = 100
MAX_COMPARED = 500
"""Later copies are compared with this many of the articles that a split left behind."""


def split_article(store: Store, article_id: str) -> Decision | None:
    return split_articles(store, [article_id])


def split_articles(store: Store, ids: Collection[str]) -> Decision | None:
    """Make one new story of some articles of a story. None if they are all of it already."""
    moved = list(dict.fromkeys(ids))
    if not moved:
        raise InputError("Choose at least one article to split off.")
    if len(moved) > MAX_SPLIT:
        raise OverLimit(
            f"A split takes at most {MAX_SPLIT} articles. Split them in parts, and merge those."
        )
    with deciding(store) as writer:
        story, *others = {story_of(store, article_id) for article_id in moved}
        if others:
            raise InputError("These articles are in different stories. Choose from one story.")
        if not (stayed := _left_behind(store, story, moved)):
            return None
        sizes = len(moved), size_of(store, story) - len(moved)
        return begin(writer, _new("split", writer.turn, moved, stayed, sizes), stories=[])


def merge_stories(store: Store, article_id: str, other_id: str) -> Decision | None:
    """Make one story of the stories of two articles. None if they are one already."""
    if article_id == other_id:
        raise InputError("A merge needs two different articles.")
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
            raise NotFound(f"There is no split or merge with the id {decision_id!r}.")
        if decision.undone:
            return decision
        near = Neighbourhood(store, store.index("articles"), outdated=())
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
