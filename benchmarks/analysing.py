"""An analyst's heavier work on a large index: topics, briefings, NEAR, exports and monitors."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import islice

from benchmarks.generate import START
from benchmarks.measure import PeakMemory, comparison, figure, seconds
from benchmarks.monitors import random_plans
from benchmarks.workbench import Client, served, service
from corpus.article import Article
from engine.records import Records, remove_matching
from engine.store import Store
from indexer.writing.writer import write_articles
from monitoring.alerts import check_monitors
from monitoring.monitors import MAX_MONITORS, Monitor, create_monitor, delete_monitor
from monitoring.plans import Plan
from search.service import Service


def report_heavy_work(store: Store, words: Sequence[str]) -> None:
    """Each in a new service, so that nothing is remembered and the peak is its own."""
    with service(store) as port:
        count = Client(port).get
        sizes = {word: count("/api/search/count", q=word)["results"] for word in words[::15]}

    def word_with(results: int) -> str:
        return min(sizes, key=lambda word: abs(sizes[word] - results))

    def report(work: str, path: str, **parameters: object) -> None:
        figure(work, _cost_of(store, lambda api: api.get(path, **parameters)))

    word = word_with(10_000)
    report(f"topics of a search with {sizes[word]:,} stories", "/api/search/topics", q=word)

    word = word_with(100_000)
    monitor = create_monitor(Service(store), Plan(name=word, q=word))
    for name, days in (("day", 1), ("week", 7)):
        period = {"since": START + timedelta(100), "until": START + timedelta(100 + days)}
        work = f"a {name}'s briefing in Word, of a monitor with {sizes[word]:,} stories in all"
        report(work, f"/api/monitors/{monitor.id}/briefing", format="docx", **period)
    delete_monitor(Service(store), monitor.id)

    for name, (one, other) in (("the two commonest", words[:2]), ("two common", words[300:302])):
        for what, path in (("page 1", "/api/search"), ("the total", "/api/search/count")):
            report(f"{what} of NEAR/20 between {name} words", path, q=f"{one} NEAR/20 {other}")

    for word in map(word_with, (10_000, 100_000)):
        for kind in ("csv", "xlsx"):
            work = f"export of {sizes[word]:,} results to `{kind}`"
            report(work, "/api/search/export", q=word, format=kind)


def compare_monitors(
    large: Store, small: Store, words: Sequence[str], arriving: Sequence[Article]
) -> None:
    """The two checks take turns, a monitor at a time."""
    checks = []
    for store in (large, small):
        _fill_with_monitors(store, words)
        write_articles(store, arriving)
        checks.append(check_monitors(Service(store)))
    taken, stories = [0.0, 0.0], [0, 0]
    for _ in range(MAX_MONITORS + 1):
        for side, check in enumerate(checks):
            started = time.perf_counter()
            report = next(check, None)
            taken[side] += time.perf_counter() - started
            assert not (report and report.failure), report
            stories[side] += len(report.stories) if report else 0
    for store in (large, small):
        _remove_monitors(store)
    ours, baseline = (f"{t:.1f} s, {n:,} new stories" for t, n in zip(taken, stories, strict=True))
    work = f"checking {MAX_MONITORS:,} monitors after {len(arriving):,} new articles"
    comparison(work, ours, f"in the real corpus: {baseline}", taken[0] / taken[1])


def _fill_with_monitors(store: Store, words: Sequence[str]) -> None:
    plan, *plans = map(Plan.model_validate, islice(random_plans(words), MAX_MONITORS))
    first = create_monitor(Service(store), plan)
    others = (first.but(id=f"{number:x}", plan=each) for number, each in enumerate(plans))
    Records(store, Monitor).put(*others)


def _remove_monitors(store: Store) -> None:
    remove_matching(store, Monitor.KIND, {"match_all": {}})


def _cost_of(store: Store, work: Callable[[Client], object]) -> str:
    with served(store) as server, PeakMemory(server.pid) as peak:
        api = Client(server.port)
        api.get("/api/search", q="云溪")  # Loads the dictionaries.
        taken = seconds(lambda: work(api))
        time.sleep(0.5)  # For a last sample.
    return f"{taken:,.2f} s, {peak.megabytes:,.0f} MB"
