"""Asking an index about its stories: an article's, the holders of many terms, and how many."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from more_itertools import sliced

from corpus.errors import NotFound
from engine.connection import Json
from engine.gateway import Engine
from engine.store import Store
from phrases import say

_TERMS_PER_LOOKUP = 24_000
_LOOKUP_STREAMS = 2
_COUNTED_EXACTLY = 200_000
_STORIES_A_REQUEST = 10_000

Terms = Collection[int] | Collection[str]


def story_of(store: Store, article_id: str) -> int:
    found = store.engine.get(store.index("articles"), [article_id], ["story"]) if article_id else {}
    if not found:
        raise NotFound(say("article_error.missing", id=article_id))
    return int(found[article_id]["story"])


def lookup(
    engine: Engine, index: str, field: str, terms: Terms, wanted: Sequence[str], *filters: Json
) -> Iterator[Json]:
    """The documents that hold any of the terms. One that holds several may come more than once.

    The engine goes on looking while the caller works on the first.
    """
    hits = _holders(engine, index, field, terms, {"_source": wanted}, filters)
    return (hit["_source"] for hit in hits)


def ids_among(engine: Engine, index: str, ids: Collection[str], *filters: Json) -> set[str]:
    """Those that are stored and pass the filters. No stored text is read for this."""
    only_ids = {"stored_fields": "_none_", "docvalue_fields": ["id"]}
    return {hit["fields"]["id"][0] for hit in _holders(engine, index, "id", ids, only_ids, filters)}


def _holders(
    engine: Engine, index: str, field: str, terms: Terms, fetched: Json, filters: Sequence[Json]
) -> Iterator[Json]:
    def hits(some: Sequence[object]) -> list[Json]:
        # The filters come first, and so spare the search for terms in segments that they rule out.
        query = {"bool": {"filter": [*filters, {"terms": {field: some}}]}}
        return list(engine.scan(index, {"query": query} | fetched, batch=5000))

    # In order, so that each request reads a stretch of the field's index rather than all of it.
    listed = sorted(terms)
    with ThreadPoolExecutor(_LOOKUP_STREAMS) as streams:
        yield from chain.from_iterable(streams.map(hits, sliced(listed, _TERMS_PER_LOOKUP)))


def count_stories(store: Store) -> tuple[int, bool]:
    """The number of stories, and whether it is exact: a large index gets the engine's estimate."""
    index = store.index("articles")

    def aggregate(aggregation: Json) -> Json:
        body = {"size": 0, "aggs": {"stories": aggregation}}
        return dict(store.engine.search(index, body)["aggregations"]["stories"])

    if store.engine.count(index) > _COUNTED_EXACTLY:
        estimate = aggregate({"cardinality": {"field": "story", "precision_threshold": 40_000}})
        return estimate["value"], False
    walk = {"size": _STORIES_A_REQUEST, "sources": [{"story": {"terms": {"field": "story"}}}]}
    stories = 0
    while True:
        page = aggregate({"composite": walk})
        stories += len(page["buckets"])
        if len(page["buckets"]) < _STORIES_A_REQUEST:
            return stories, True
        walk["after"] = page["after_key"]
