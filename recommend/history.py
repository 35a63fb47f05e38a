"""The events and the last build, asked of the engine. One object serves one request."""

from collections.abc import Collection
from functools import cached_property

from engine.connection import Json
from engine.store import IndexVersion, Store
from recommend.catalogue import MAX_TERMS, EngineCatalogue
from recommend.settings import Pace, RecommendSettings, paced
from recommend.sources import Build, Card, Neighbours
from recommend.trails import Act, Trail, trail_of
from recommend.trending import ARTICLES_A_PERIOD, Readers, heat_from, periods_until

_LATEST_FIRST = [{"timestamp": "desc"}, {"item_id": "desc"}, {"action": "desc"}]
_READERS = {"readers": {"cardinality": {"field": "user_id"}}}
_MAX_MERGED_STORIES = 100


class EngineHistory:
    def __init__(self, store: Store, settings: RecommendSettings) -> None:
        self._store = store
        self._settings = settings
        self._catalogue = EngineCatalogue(store)
        self._copies: dict[str, list[str]] = {}

    @property
    def now(self) -> int:
        return self._latest["timestamp"]

    @cached_property
    def build(self) -> Build:
        meta = self._neighbours.meta
        pace = Pace(**meta["pace"]) if meta.get("pace") else None
        return Build(meta["now"], meta["arrival"], pace, meta.get("readers", 0))

    def stories_read(self, user_id: str) -> set[int]:
        stories: set[int] = set()
        pages = {"size": MAX_TERMS, "sources": [{"id": {"terms": {"field": "item_id"}}}]}
        while True:
            page = self._aggregate([{"term": {"user_id": user_id}}], {"composite": pages})
            ids = [bucket["key"]["id"] for bucket in page["buckets"]]
            stories.update(self._catalogue.stories(ids).values())
            if len(ids) < MAX_TERMS:
                return stories
            pages["after"] = page["after_key"]

    def latest_acts(self, user_id: str, size: int) -> list[Act]:
        search = {"query": {"term": {"user_id": user_id}}, "sort": _LATEST_FIRST, "size": size}
        return _acts(self._store.engine.search(self._store.index("events"), search))

    def built_neighbours(self, source: Card) -> list[Neighbours]:
        query = {"terms": {"articles": self._copies_of(source)}}
        search = {"query": query, "size": _MAX_MERGED_STORIES, "_source": ["neighbours"]}
        # By its own name, so that the lists and `build` agree even if the alias moves meanwhile.
        hits = self._store.engine.search(self._neighbours.name, search)["hits"]["hits"]
        return [_neighbours_of(hit["_source"]["neighbours"]) for hit in hits]

    def trails(self, source: Card, since: int) -> list[Trail]:
        if self._latest["arrival"] <= self.build.arrival:
            return []  # The build has counted them all.
        recent = {"range": {"timestamp": {"gte": max(since, 0)}}}
        readers = self._latest_readers([{"terms": {"item_id": self._copies_of(source)}}, recent])
        if not readers:
            return []
        # The sort values hold all of an event, which spares the engine from unpacking it.
        latest = {"sort": [*_LATEST_FIRST, "arrival"], "stored_fields": "_none_"}
        acts_by_reader = {
            "terms": {"field": "user_id", "size": len(readers), "order": {"_key": "asc"}},
            "aggs": {"acts": {"top_hits": latest | {"size": self._settings.history}}},
        }
        answer = self._aggregate([{"terms": {"user_id": readers}}, recent], acts_by_reader)
        lists = [
            [
                Act(hit["sort"][0], each["key"], *hit["sort"][1:])
                for hit in each["acts"]["hits"]["hits"]
            ]
            for each in answer["buckets"]
        ]
        stories = self._catalogue.stories({act.item_id for acts in lists for act in acts})
        return [trail_of(acts, stories, self.build.arrival) for acts in lists]

    def audiences(self, ids: Collection[str]) -> dict[str, int]:
        if not ids:
            return {}
        by_article = {"terms": {"field": "item_id", "size": len(ids)}, "aggs": _READERS}
        return _readers(self._aggregate([{"terms": {"item_id": list(ids)}}], by_article))

    def recent_readers(self) -> Readers:
        return self._recent_readers

    def heat(self) -> dict[str, float]:
        return heat_from(self._recent_readers, paced(self._settings, self.build.pace))

    @cached_property
    def _recent_readers(self) -> Readers:
        # Readers are counted, not events, so that nobody makes a trend by reloading.
        busiest = {"field": "item_id", "size": ARTICLES_A_PERIOD, "collect_mode": "breadth_first"}
        periods = periods_until(self.now)
        ranges = [{"from": start, "to": end} for start, end in periods]
        by_period = {
            "range": {"field": "timestamp", "ranges": ranges},
            "aggs": {"articles": {"terms": busiest, "aggs": _READERS}},
        }
        recent = {"range": {"timestamp": {"gte": max(periods[-1].start, 0)}}}
        latest_first = reversed(self._aggregate([recent], by_period)["buckets"])
        return dict(zip(periods, (_readers(it["articles"]) for it in latest_first), strict=True))

    @cached_property
    def _latest(self) -> dict[str, int]:
        maxima = {name: {"max": {"field": name}} for name in ("timestamp", "arrival")}
        answer = self._store.engine.search(self._store.index("events"), {"size": 0, "aggs": maxima})
        return {name: int(answer["aggregations"][name]["value"] or 0) for name in maxima}

    @cached_property
    def _neighbours(self) -> IndexVersion:
        return self._store.live("neighbours")

    def _copies_of(self, source: Card) -> list[str]:
        if source.id not in self._copies:
            self._copies[source.id] = self._catalogue.copies(source)
        return self._copies[source.id]

    def _latest_readers(self, filters: list[Json]) -> list[str]:
        order = [{"last": "desc"}, {"_key": "asc"}]
        latest = {
            "terms": {"field": "user_id", "size": self._settings.live_readers, "order": order},
            "aggs": {"last": {"max": {"field": "timestamp"}}},
        }
        return [bucket["key"] for bucket in self._aggregate(filters, latest)["buckets"]]

    def _aggregate(self, filters: list[Json], aggregation: Json) -> Json:
        search = {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": {"it": aggregation}}
        answer = self._store.engine.search(self._store.index("events"), search)
        return dict(answer["aggregations"]["it"])


def _acts(answer: Json) -> list[Act]:
    return [Act(**hit["_source"]) for hit in answer["hits"]["hits"]]


def _neighbours_of(kept: Json) -> Neighbours:
    # A build by the last release has no counts of readers.
    scores, shared_readers, audiences = (
        dict(zip(kept["ids"], kept.get(name, ()), strict=False))
        for name in ("scores", "shared_readers", "audiences")
    )
    return Neighbours(scores, kept["support"], shared_readers, audiences)


def _readers(by_article: Json) -> dict[str, int]:
    return {bucket["key"]: bucket["readers"]["value"] for bucket in by_article["buckets"]}
