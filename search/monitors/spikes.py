"""Spikes: a story that surges, or a monitor's volume far above its usual level.

Both go by publication time, so an old archive causes none, however fast it is imported.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from statistics import median

from engine.connection import Json
from engine.records import Record
from search.monitors.saved import Monitor
from search.paging.ranking import Ranking

SEVERALFOLD = 3
SPIKES_KEPT = timedelta(days=30)

_LONGEST_LATE = timedelta(days=1)
_SURGES_AT_ONCE = 500
_HOUR = timedelta(hours=1)
_USUAL_DAYS, _FEWEST_DAYS = 14, 3
_LEAST_VOLUME = 10
_ONE_EPISODE = timedelta(hours=6)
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


def new_spikes(ranking: Ranking, monitor: Monitor, earlier: Sequence[Spike]) -> list[Spike]:
    """Among the monitor's matches, if any has arrived since it last looked."""
    fresh = {"range": {"arrived": {"gt": monitor.watched}}}
    first = ranking.aggregate({"first": {"min": {"field": "arrived"}}}, [fresh])["first"]["value"]
    if first is None:
        return []
    # A turn is a time in milliseconds. A check that runs late looks back to the arrival.
    arrival = max(datetime.fromtimestamp(first / 1000, UTC), ranking.now - _LONGEST_LATE)
    newest_last = sorted(earlier, key=lambda spike: spike.turn)
    return [
        *_surges(ranking, monitor, min(arrival, ranking.now), newest_last),
        *_volume(ranking, monitor, newest_last),
    ]


def busiest(minutes: Sequence[tuple[int, int]], window: int) -> int:
    """The most articles in that many minutes on end, given each minute's count in time order."""
    most = within = start = 0
    for minute, count in minutes:
        within += count
        while minutes[start][0] < minute - window:
            within -= minutes[start][1]
            start += 1
        most = max(most, within)
    return most


def _surges(
    ranking: Ranking, monitor: Monitor, arrival: datetime, earlier: Sequence[Spike]
) -> Iterator[Spike]:
    if not (threshold := monitor.alerts.surge):
        return
    window = timedelta(minutes=monitor.alerts.surge_minutes)
    # Crawlers lag, and the clocks of sites differ.
    since, until = arrival - 2 * window, ranking.now + window
    if not (stories := _growing(ranking, monitor, threshold, _published(since, until))):
        return
    story_of = stories_of(ranking, earlier)
    told = {story_of.get(spike.article_id): spike for spike in earlier}
    for story in stories:
        of_story = {"term": {"story": story}}
        minutes = _by_minute(ranking, [of_story, *_published(since, until)])
        if (peak := busiest(minutes, monitor.alerts.surge_minutes)) < threshold:
            continue
        before = told.get(story)
        began = before.since if before else since
        articles = ranking.total([of_story, *_published(began, until)])
        if before is None or articles >= SEVERALFOLD * before.articles:
            article_id = ranking.best_documents("story", [story], ["id"])[story]["id"]
            found = _spike(ranking, monitor, f"{story:x}", began, articles)
            yield found.model_copy(update={"article_id": article_id, "peak": peak})


def stories_of(ranking: Ranking, spikes: Sequence[Spike]) -> dict[str | None, int]:
    """By article. A story's id can change, so a spike names an article."""
    ids = {spike.article_id for spike in spikes if spike.article_id}
    found = ranking.everything().best_documents("id", ids, ["story"]) if ids else {}
    return {article_id: document["story"] for article_id, document in found.items()}


def _growing(ranking: Ranking, monitor: Monitor, least: int, recent: list[Json]) -> list[int]:
    """Stories with enough recent copies, of which one has just arrived."""
    stories = {
        "terms": {"field": "story", "size": _SURGES_AT_ONCE, "min_doc_count": least},
        "aggs": {"last": {"max": {"field": "arrived"}}},
    }
    buckets = ranking.aggregate({"stories": stories}, recent)["stories"]["buckets"]
    return [each["key"] for each in buckets if each["last"]["value"] > monitor.watched]


def _by_minute(ranking: Ranking, only: list[Json]) -> list[tuple[int, int]]:
    histogram = {"field": "published_at", "fixed_interval": "1m", "min_doc_count": 1}
    buckets = ranking.aggregate({"all": {"date_histogram": histogram}}, only)["all"]["buckets"]
    return [(each["key"] // 60_000, each["doc_count"]) for each in buckets]


def _volume(ranking: Ranking, monitor: Monitor, earlier: Sequence[Spike]) -> Iterator[Spike]:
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
        found = _spike(ranking, monitor, "volume", ranking.now - _HOUR, articles)
        yield found.model_copy(update={"usual": usual})


def _same_hours(ranking: Ranking) -> list[int]:
    """The articles of the last hour, and of the same hour on each day before."""
    ends = [ranking.now - timedelta(days=days) for days in range(_USUAL_DAYS + 1)]
    hours = [{"bool": {"filter": _published(end - _HOUR, end)}} for end in ends]
    answer = ranking.aggregate(
        {"hours": {"filters": {"filters": hours}}}, [{"bool": {"should": hours}}]
    )
    return [each["doc_count"] for each in answer["hours"]["buckets"]]


def _published(since: datetime, until: datetime) -> list[Json]:
    period = {"gte": since.isoformat(), "lte": until.isoformat()}
    return [{"range": {"published_at": period}}, _TIMED]


def _spike(ranking: Ranking, monitor: Monitor, of: str, since: datetime, articles: int) -> Spike:
    turn = ranking.snapshot.turn
    return Spike(
        id=f"{monitor.id}-{turn}-{of}",
        monitor_id=monitor.id,
        turn=turn,
        at=ranking.now,
        since=since,
        articles=articles,
    )
