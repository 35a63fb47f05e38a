"""How the build grows from one million events to ten. `python -m benchmarks.recommend.build`.

Timed, in a fresh process: staging the events, fetching their articles' profiles from the engine,
the formula on DuckDB, and publishing. The events come straight from the generator, unless
`--stored` has them stored first, so that reading them from the engine is timed too.
"""

import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from typing import Annotated, NamedTuple

import numpy as np
import typer

from benchmarks.measure import comparison, figure, heading
from benchmarks.workbench import empty, store_named
from corpus.article import key_of
from engine.gateway import put_action
from engine.store import Store
from recommend.build import BuildSummary, build_from, build_neighbours
from recommend.events import ACTIONS
from recommend.runners import DuckDbRunner
from recommend.settings import RecommendSettings
from recommend.trails import Act

_START, _MONTH = 1_700_000_000_000, 30 * 86_400_000
_EVENTS_AN_ARTICLE = 100
_ACTION_SHARES = (0.85, 0.07, 0.03, 0.02, 0.02, 0.01)
_CRAWLED = 100_000
_STORE = "neighbours"


class Run(NamedTuple):
    summary: BuildSummary
    wall: float
    cpu: float
    peak_gb: float

    def __str__(self) -> str:
        return f"{self.wall:,.0f} s"


def generated(events: int) -> Iterator[Act]:
    """A month of a site whose articles and readers grow with its events.

    Readers' activity is log-normal, with 12 events on average. They read over a day or two, mostly
    the popular articles of those days. One crawler makes 100,000 of the events.
    """
    random, articles = np.random.default_rng(1), events // _EVENTS_AN_ARTICLE
    crawled = min(_CRAWLED, events // 10)
    for n in range(crawled):
        yield Act(_START + n * (_MONTH // crawled), "crawler", f"a{n % articles}", "view", 1)
    popularity = np.cumsum(random.lognormal(0, 1.5, articles))
    left, block = events - crawled, 0
    while left:
        sizes = np.ceil(random.lognormal(1.7, 1.2, 10_000)).astype(int)
        readers = np.repeat(np.arange(len(sizes)), sizes)[:left]
        when = (random.random(len(sizes))[readers] + random.exponential(1 / 30, len(readers))) % 1
        published = (when - random.exponential(1 / 60, len(readers))) % 1
        items = np.searchsorted(popularity, published * popularity[-1])
        actions = random.choice(ACTIONS, len(readers), p=_ACTION_SHARES)
        columns = ((_START + when * _MONTH).astype(int), readers, items, actions)
        for moment, reader, item, action in zip(*map(np.ndarray.tolist, columns), strict=True):
            yield Act(moment, f"u{block}-{reader}", f"a{item}", action, 1)
        left, block = left - len(readers), block + 1


def fill(store: Store, events: int, stored: bool) -> None:
    random, index = np.random.default_rng(2), store.index("articles")
    profiles = (
        {
            "id": f"a{n}",
            "story": key_of(f"a{n}"),
            "keywords": {f"词{word}": 1 for word in random.integers(2_000, size=10)},
            "category": f"c{n % 20}",
            "source": f"s{n % 97}",
        }
        for n in range(events // _EVENTS_AN_ARTICLE)
    )
    store.engine.bulk(put_action(index, each["id"], each) for each in profiles)
    store.engine.refresh(index)
    if stored:
        index, acts = store.index("events"), enumerate(generated(events))
        while some := list(islice(acts, 20_000)):
            store.engine.bulk(put_action(index, str(n), act._asdict()) for n, act in some)
        store.engine.refresh(index)


def timed_build(events: int, stored: bool) -> Run:
    store, settings = store_named(_STORE), RecommendSettings()
    wall, cpu = time.perf_counter(), time.process_time()
    if stored:
        summary = build_neighbours(store, settings)
    else:
        summary = build_from(generated(events), 1, store, settings, DuckDbRunner())
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return Run(summary, time.perf_counter() - wall, time.process_time() - cpu, peak)


def main(
    events: Annotated[int, typer.Option(min=10_000, help="In the larger run.")] = 10_000_000,
    stored: Annotated[bool, typer.Option(help="Read the events from the engine.")] = False,
) -> None:
    heading("Building neighbours")
    runs = []
    for size in (events // 10, events):
        store = empty(store_named(_STORE))
        try:
            fill(store, size, stored)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                runs.append(run := fresh.submit(timed_build, size, stored).result())
        finally:
            empty(store)
        work = f"{run.summary.events:,} events, {run.summary.stories:,} stories"
        figure(work, f"{run}, {run.cpu:,.0f} s of CPU, {run.peak_gb:.1f} GB at the peak")
    small, large = runs
    comparison("ten times the events", large, small, large.wall / small.wall)
    cpu = [f"{run.cpu:,.0f} s" for run in (large, small)]
    comparison("the same in CPU time", *cpu, large.cpu / small.cpu)


if __name__ == "__main__":
    typer.run(main)
