"""An hour with far more matches than is usual for that time of day."""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from statistics import median

from search.monitors.saved import Monitor
from search.monitors.spikes import SEVERALFOLD, Spike, published
from search.paging.ranking import Ranking

_HOUR = timedelta(hours=1)
_USUAL_DAYS, _FEWEST_DAYS = 14, 3
_LEAST_VOLUME = 10
_ONE_EPISODE = timedelta(hours=6)


def high_volume(ranking: Ranking, monitor: Monitor, earlier: Sequence[Spike]) -> Iterator[Spike]:
    if not (factor := monitor.alerts.volume):
        return
    articles, *history = _same_hours(ranking)
    if articles < _LEAST_VOLUME:
        return
    # An hour in which nothing at all was collected says nothing of the usual level.
    collected = _same_hours(ranking.everything())[1:]
    known = [count for count, total in zip(history, collected, strict=True) if total]
    if len(known) < _FEWEST_DAYS:
        return
    usual = median(known)
    # Small counts stray by about their square root.
    least = max(factor * usual, usual + 3 * math.sqrt(usual))
    episode = [s for s in earlier if not s.article_id and ranking.now - s.at < _ONE_EPISODE]
    if articles >= (max(least, SEVERALFOLD * episode[-1].articles) if episode else least):
        since = ranking.now - _HOUR
        yield Spike.found(
            ranking, monitor.id, "volume", since=since, articles=articles, usual=usual
        )


def _same_hours(ranking: Ranking) -> list[int]:
    """The articles of the last hour, and of the same hour on each day before."""
    ends = [ranking.now - timedelta(days=days) for days in range(_USUAL_DAYS + 1)]
    hours = [{"bool": {"filter": published(end - _HOUR, end)}} for end in ends]
    answer = ranking.aggregate(
        {"hours": {"filters": {"filters": hours}}}, [{"bool": {"should": hours}}]
    )
    return [each["doc_count"] for each in answer["hours"]["buckets"]]
