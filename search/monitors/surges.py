"""Stories that gain many copies within a window."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from engine.connection import Json
from search.monitors.saved import Monitor
from search.monitors.spikes import SEVERALFOLD, Spike, last_by_story, published
from search.paging.ranking import Ranking
from search.query.novelty import stories_among


def new_surges(
    ranking: Ranking, monitor: Monitor, arrival: datetime, earlier: Sequence[Spike]
) -> Iterator[Spike]:
    """`arrival` is that of the first match since the monitor last looked."""
    if not (threshold := monitor.alerts.surge):
        return
    window = timedelta(minutes=monitor.alerts.surge_minutes)
    # Crawlers lag, and the clocks of sites differ.
    since, until = arrival - 2 * window, ranking.now + window
    recent = published(since, until)
    stories = list(_growing(ranking, monitor.watched, threshold, recent))
    told = last_by_story(ranking, earlier) if stories else {}
    for story in stories:
        of_story = {"term": {"story": story}}
        peak = busiest(_by_minute(ranking, [of_story, *recent]), monitor.alerts.surge_minutes)
        if peak < threshold:
            continue
        before = told.get(story)
        began = before.since if before else since
        articles = ranking.total([of_story, *published(began, until)])
        if before is None or articles >= SEVERALFOLD * before.articles:
            article_id = ranking.best_documents("story", [story], ["id"])[story]["id"]
            figures = {"since": began, "articles": articles, "peak": peak}
            yield Spike.found(ranking, monitor.id, f"{story:x}", article_id=article_id, **figures)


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


def _growing(ranking: Ranking, mark: int, least: int, recent: list[Json]) -> Iterator[int]:
    """Stories with enough recent copies, of which one has arrived after the mark."""
    fresh = {"range": {"arrived": {"gt": mark}}}
    for touched in stories_among(ranking.snapshot, [ranking.query([fresh, *recent])]):
        large = {"terms": {"field": "story", "size": len(touched), "min_doc_count": least}}
        answer = ranking.aggregate({"large": large}, [{"terms": {"story": touched}}, *recent])
        yield from (each["key"] for each in answer["large"]["buckets"])


def _by_minute(ranking: Ranking, only: list[Json]) -> list[tuple[int, int]]:
    histogram = {"field": "published_at", "fixed_interval": "1m", "min_doc_count": 1}
    buckets = ranking.aggregate({"all": {"date_histogram": histogram}}, only)["all"]["buckets"]
    return [(each["key"] // 60_000, each["doc_count"]) for each in buckets]
