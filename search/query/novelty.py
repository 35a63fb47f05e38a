"""Which stories are new. A fresh copy of a story that matched before is not."""

from collections.abc import Iterator, Sequence

from corpus.errors import InputError
from engine.connection import Json
from engine.lease import Lease
from engine.snapshots import Snapshot
from search.query.criteria import Search

_STORIES_AT_ONCE = 10_000


def only_new_stories(snapshot: Snapshot, matches: Sequence[Json], mark: int) -> Json:
    """A filter for the stories whose first match arrived after the write turn `mark`."""
    # A snapshot may hold part of a later turn, which the next look will report.
    fresh = {"range": {"arrived": {"gt": mark, "lte": snapshot.turn}}}
    known = [
        {"terms": {"story": stories}}
        for touched in stories_among(snapshot, [*matches, fresh])
        for stories in stories_among(snapshot, [*matches, _earlier(snapshot, mark, touched)])
    ]
    return {"bool": {"filter": fresh, "must_not": known}}


def _earlier(snapshot: Snapshot, mark: int, stories: list[int]) -> Json:
    """A failed turn's bulk may have landed behind the mark, where nobody was told of it."""
    held = [{"terms": {"story": stories}}, {"range": {"arrived": {"lte": mark}}}]
    late = {"terms": {"arrived": Lease(snapshot.store, "write").failed_turns()}}
    return {"bool": {"filter": held, "must_not": late}}


def wider_search(search: Search) -> Search:
    """Narrowed to a day or a source, an old story has no earlier match. In this search it has."""
    try:
        wider = Search.model_validate_json(search.new_among)
    except ValueError:
        raise InputError("new_among must be a JSON object of a search's parameters.") from None
    return wider.model_copy(update={"new_after": 0, "sort": "newest"})


def stories_among(snapshot: Snapshot, filters: Sequence[Json]) -> Iterator[list[int]]:
    listing: Json = {
        "size": _STORIES_AT_ONCE,
        "sources": [{"story": {"terms": {"field": "story"}}}],
    }
    while True:
        body = {
            "size": 0,
            "query": {"bool": {"filter": filters}},
            "aggs": {"stories": {"composite": listing}},
        }
        buckets = snapshot.search(body)["aggregations"]["stories"]["buckets"]
        if buckets:
            yield [bucket["key"]["story"] for bucket in buckets]
        if len(buckets) < _STORIES_AT_ONCE:
            return
        listing["after"] = buckets[-1]["key"]
