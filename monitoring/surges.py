"""Stories that gain many copies within a window, and hours with far more matches than usual."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from statistics import median

from more_itertools import chunked

from engine.connection import Json
from monitoring.monitors import Monitor
from monitoring.spikes import SEVERALFOLD, Spike, published
from search.paging.ranking import Ranking
from search.query.flags import stories_by_id
from search.query.novelty import stories_among

_COPIES_NAMED = 30
# Each takes five of the 1,024 clauses that engines allow, and the query may need half of those.
_STORIES_AT_ONCE = 50


def new_surges(
    ranking: Ranking, monitor: Monitor, arrival: datetime, earlier: Sequence[Spike]
) -> Iterator[Spike]:
    """`arrival` is that of the first match since the monitor last looked."""
    if not (threshold := monitor.alerts.surge):
        return
    window = timedelta(minutes=monitor.alerts.surge_minutes)
    # Crawlers lag, and the clocks of sites differ.
    since, until = arrival - 2 * window, ranking.now + window
    recent = _counted(ranking.snapshot.turn, since, until)
    stories = list(_growing(ranking, monitor.watched, threshold, recent))
    told = _last_by_story(ranking, earlier) if stories else {}
    for story in stories:
        of_story = {"term": {"story": story}}
        peak = _peak(ranking, monitor, [of_story, *recent])
        if peak < threshold:
            continue
        before = told.get(story)
        began = before.since if before else since
        articles = ranking.total([of_story, *_counted(ranking.snapshot.turn, began, until)])
        if before and articles < SEVERALFOLD * ranking.total(_share(monitor, story, before)):
            continue
        first, *others = _some_ids(ranking, [of_story, *recent])
        figures = {"since": began, "articles": articles, "peak": peak, "copies": others}
        yield Spike.found(ranking, monitor.id, f"{story:x}", article_id=first, **figures)


def standing_peaks(ranking: Ranking, monitor: Monitor, spikes: Sequence[Spike]) -> dict[int, int]:
    """By story, the peak of its last surge, if the copies that it has kept still make one."""
    peaks = {}
    for some in chunked(_last_by_story(ranking, spikes).items(), _STORIES_AT_ONCE):
        shares = [{"bool": {"filter": _share(monitor, story, spike)}} for story, spike in some]
        theirs = {"terms": {"story": [story for story, _ in some]}}
        counts = ranking.aggregate({"kept": {"filters": {"filters": shares}}}, [theirs])["kept"]
        for (story, spike), share, kept in zip(some, shares, counts["buckets"], strict=True):
            is_whole = kept["doc_count"] == spike.articles
            peak = spike.peak if is_whole else min(spike.peak, _peak(ranking, monitor, [share]))
            if peak >= min(spike.peak, monitor.alerts.surge or spike.peak):
                peaks[story] = peak
    return peaks


def busiest(minutes: Sequence[tuple[int, int]], window: int) -> int:
    """The most articles in that many minutes on end, given each minute's count in time order."""
    most = within = start = 0
    for minute, count in minutes:
        within += count
        while minutes[start][0] <= minute - window:
            within -= minutes[start][1]
            start += 1
        most = max(most, within)
    return most


def _last_by_story(ranking: Ranking, spikes: Sequence[Spike]) -> dict[int, Spike]:
    """A story's id can change, so a spike names articles. After a split, it has several stories."""
    named = [(id_, s) for s in spikes if s.article_id for id_ in (s.article_id, *s.copies)]
    story_of = stories_by_id(ranking.snapshot, [id_ for id_, _ in named])
    return {story_of[id_]: spike for id_, spike in named if id_ in story_of}


def _share(monitor: Monitor, story: int, spike: Spike) -> list[Json]:
    """The copies that the spike would have counted, had the story been then as it is now."""
    until = spike.at + timedelta(minutes=monitor.alerts.surge_minutes)
    return [{"term": {"story": story}}, *_counted(spike.turn, spike.since, until)]


def _counted(turn: int, since: datetime, until: datetime) -> list[Json]:
    return [{"range": {"arrived": {"lte": turn}}}, *published(since, until)]


def _some_ids(ranking: Ranking, only: list[Json]) -> list[str]:
    """The key is a hash, so they are from all over the story."""
    body = {"size": _COPIES_NAMED, "query": ranking.query(only), "sort": ["key"], "_source": False}
    return [hit["_id"] for hit in ranking.snapshot.search(body)["hits"]["hits"]]


def _growing(ranking: Ranking, mark: int, least: int, recent: list[Json]) -> Iterator[int]:
    """Stories with enough recent copies, of which one has arrived after the mark."""
    fresh = {"range": {"arrived": {"gt": mark}}}
    for touched in stories_among(ranking.snapshot, [ranking.query([fresh, *recent])]):
        large = {"terms": {"field": "story", "size": len(touched), "min_doc_count": least}}
        answer = ranking.aggregate({"large": large}, [{"terms": {"story": touched}}, *recent])
        yield from (each["key"] for each in answer["large"]["buckets"])


def _peak(ranking: Ranking, monitor: Monitor, only: list[Json]) -> int:
    histogram = {"field": "published_at", "fixed_interval": "1m", "min_doc_count": 1}
    buckets = ranking.aggregate({"all": {"date_histogram": histogram}}, only)["all"]["buckets"]
    minutes = [(each["key"] // 60_000, each["doc_count"]) for each in buckets]
    return busiest(minutes, monitor.alerts.surge_minutes)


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
