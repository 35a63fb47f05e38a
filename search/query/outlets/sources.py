"""A tier or a platform as the sources that it holds, when a query runs."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial

from more_itertools import chunked

from corpus.outlets.directory import Trait
from engine.connection import Json
from engine.snapshots import Snapshot
from search.query.outlets.entries import directory_of

_SOURCES_AT_ONCE = 10_000
# An engine takes 65,536 in one clause.
_TERMS_A_CLAUSE = 60_000


def trait_clause(snapshot: Snapshot, trait: Trait, values: Collection[str]) -> Json:
    """`other` includes articles with no source, so it is whatever the rest leave."""
    placing, with_other = directory_of(snapshot.store).placing, "other" in values
    named = [
        source
        for source in _stored_sources(snapshot)
        if (getattr(placing(source), trait) in values) != with_other
    ]
    among = [{"terms": {"source": some}} for some in chunked(named, _TERMS_A_CLAUSE)]
    if with_other:
        return {"bool": {"must_not": among}}
    return {"bool": {"should": among}} if among else {"match_none": {}}


def articles_by_source(search: Callable[[Json], Json], query: Json) -> Iterator[tuple[str, int]]:
    """Every source among the matches, however many. Articles with none come under ""."""
    terms = {"field": "source", "missing_bucket": True}
    listing: Json = {"size": _SOURCES_AT_ONCE, "sources": [{"name": {"terms": terms}}]}
    while True:
        body = {"size": 0, "query": query, "aggs": {"all": {"composite": listing}}}
        answer = search(body)["aggregations"]["all"]
        yield from ((each["key"]["name"] or "", each["doc_count"]) for each in answer["buckets"])
        if len(answer["buckets"]) < _SOURCES_AT_ONCE:
            return
        listing["after"] = answer["after_key"]


@lru_cache(maxsize=4)
def _stored_sources(snapshot: Snapshot) -> list[str]:
    """Those of revisions too: an article was in its tier before its source was respelled."""
    store, searches = snapshot.store, list[Callable[[Json], Json]]([snapshot.search])
    if store.is_used("revisions"):
        searches.append(partial(store.engine.search, store.index("revisions")))
    everything: Json = {"match_all": {}}
    return sorted({name for each in searches for name, _ in articles_by_source(each, everything)})
