"""How many stories the index holds."""

from engine.connection import Json
from engine.store import Store

_COUNTED_EXACTLY = 200_000
_STORIES_A_REQUEST = 10_000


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
