"""Spikes: a story that surges, or a monitor's volume far above its usual level.

Both go by publication time, so an old archive causes none, however fast it is imported.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Self

from engine.connection import Json
from engine.records import Record, Records
from engine.store import Store
from search.paging.ranking import Ranking
from search.query.filters import TIMED

SEVERALFOLD = 3
SPIKES_KEPT = timedelta(days=30)


class Spike(Record):
    KIND = "spikes"

    monitor_id: str
    turn: int
    """The write turn at which it was found. A channel whose mark is lower is still to be told."""
    at: datetime
    since: datetime
    articles: int
    """Published since then."""
    article_id: str | None = None
    """A match of the story that surges. None: the monitor's volume."""
    copies: tuple[str, ...] = ()
    """More of them, so that it stays with the story whichever are split off or deleted."""
    peak: int = 0
    """The story's most copies within one window."""
    usual: float = 0

    @classmethod
    def found(cls, ranking: Ranking, monitor_id: str, of: str, **figures: object) -> Self:
        turn = ranking.snapshot.turn
        where = {"id": f"{monitor_id}-{turn}-{of}", "monitor_id": monitor_id, "turn": turn}
        return cls.model_validate(where | {"at": ranking.now} | figures)


def spikes_of(store: Store, monitor_id: str, since: datetime | None = None) -> list[Spike]:
    """Oldest first."""
    filters: list[Json] = [{"term": {"monitor_id": monitor_id}}]
    if since:
        filters.append({"range": {"at": {"gt": since.isoformat()}}})
    return list(Records(store, Spike).find({"bool": {"filter": filters}}, ["turn"]))


def last_spikes(store: Store, monitor_ids: Collection[str]) -> dict[str, int]:
    """The turn of each one's latest, if it has any."""
    if not (monitor_ids and store.is_used(Spike.KIND)):
        return {}
    each = {"terms": {"field": "monitor_id", "size": len(monitor_ids)}}
    last = {"each": each | {"aggs": {"last": {"max": {"field": "turn"}}}}}
    body = {"size": 0, "query": {"terms": {"monitor_id": [*monitor_ids]}}, "aggs": last}
    buckets = store.engine.search(store.index(Spike.KIND), body)["aggregations"]["each"]["buckets"]
    return {bucket["key"]: int(bucket["last"]["value"]) for bucket in buckets}


def published(since: datetime, until: datetime) -> list[Json]:
    period = {"gte": since.isoformat(), "lte": until.isoformat()}
    return [{"range": {"published_at": period}}, TIMED]
