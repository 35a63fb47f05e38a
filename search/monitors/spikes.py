"""Spikes: a story that surges, or a monitor's volume far above its usual level.

Both go by publication time, so an old archive causes none, however fast it is imported.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self

from engine.connection import Json
from engine.records import Record, Records
from engine.store import Store
from search.paging.ranking import Ranking
from search.query.flags import stories_by_id

SEVERALFOLD = 3
SPIKES_KEPT = timedelta(days=30)

# A date alone counts as midnight, where a whole day's articles would pass for a spike.
_TIMED = {"bool": {"must_not": {"term": {"date_only": True}}}}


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


def last_by_story(ranking: Ranking, spikes: Iterable[Spike]) -> dict[int, Spike]:
    """A story's id can change, so a spike names an article."""
    surges = [(each.article_id, each) for each in spikes if each.article_id]
    story_of = stories_by_id(ranking.snapshot, [article_id for article_id, _ in surges])
    return {story_of[article_id]: each for article_id, each in surges if article_id in story_of}


def published(since: datetime, until: datetime) -> list[Json]:
    period = {"gte": since.isoformat(), "lte": until.isoformat()}
    return [{"range": {"published_at": period}}, _TIMED]
