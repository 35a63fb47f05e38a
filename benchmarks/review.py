"""How many labelled milestones a review finds, and what it costs: the tables of docs/review.md."""

import csv
import time
import tracemalloc
from collections.abc import Callable
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.measure import comparison, figure, heading
from benchmarks.workbench import empty, store_named, without_caches
from corpus.article import Article
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.writing.importer import import_articles
from search.analysis.review import review
from search.analysis.topics import topics
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

# The rules were written from the other affairs, without a look at these. Keep it so.
SET_ASIDE = ("榆林产妇坠楼", "章莹颖失踪")
# The affairs alone are a little short of the stories that a review reads.
_OTHER_ARTICLES = 300
_RUNS = 5


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds news/ and affairs/.")],
    cost: Annotated[bool, typer.Option(help="Also measure time and memory.")] = True,
) -> None:
    def articles(name: str) -> list[Article]:
        read = read_articles([data / "news" / f"{name}.jsonl.gz"], ReadOptions())
        return [each for each in read if isinstance(each, Article)]

    others = islice(articles("chinanews_2020"), _OTHER_ARTICLES)
    store = empty(store_named("review"))
    try:
        import_articles(store, [*articles("event_monitor"), *articles("zte_2018"), *others])
        report_quality(Service(store), data / "affairs" / "milestones.tsv")
        if cost:
            without_caches(store)
            report_cost(store)
    finally:
        empty(store)


def report_quality(service: Service, labels: Path) -> None:
    """A milestone is found if a listed lead is one of the articles whose main news it is."""
    with labels.open(encoding="utf-8") as table:
        rows = sorted(csv.DictReader(table, delimiter="\t"), key=itemgetter("affair"))
    print("| affair | set aside | milestones found | opening first |\n| --- | --- | --- | --- |")
    for (affair, query), group in groupby(rows, key=itemgetter("affair", "query")):
        own = list(group)
        found = on_latest(service, Search(q=query, category=(affair,)), review)
        leads = [each.lead.id for each in found.milestones]
        hits = sum(not set(leads).isdisjoint(row["ids"].split()) for row in own)
        opening = next(row["ids"].split() for row in own if row["opening"] == "1")
        opens = bool(leads) and leads[0] in opening
        print(f"| {affair} | {affair in SET_ASIDE} | {hits} of {len(own)} | {opens} |", flush=True)


def report_cost(store: Store) -> None:
    def afresh(work: Callable[[Ranking], object]) -> tuple[float, float]:
        """What was found through another `Store` is not remembered for this one."""
        service = Service(Store(store.engine, store.prefix))
        clock, processor = time.perf_counter(), time.process_time()
        on_latest(service, Search(), work)
        return time.perf_counter() - clock, time.process_time() - processor

    heading(f"Cost of {on_latest(Service(store), Search(), topics).covered:,} stories")
    ours, baseline = zip(*((afresh(review), afresh(topics)) for _ in range(_RUNS)), strict=True)
    for at, name in enumerate(("time", "CPU time, without the engine's")):
        own, other = (median(run[at] for run in runs) for runs in (ours, baseline))
        comparison(name, f"{own:.2f} s", f"topics: {other:.2f} s", own / other)
    tracemalloc.start()
    afresh(review)
    figure("peak memory", f"{tracemalloc.get_traced_memory()[1] / 2**20:,.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    typer.run(main)
