"""How good topics are, and what they cost: the tables of docs/topics.md."""

import csv
import tracemalloc
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.measure import comparison, figure, heading, timed
from benchmarks.workbench import Client, empty, service, store_named, without_caches
from corpus.article import Article
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.writing.importer import import_articles
from search.analysis.topics import MAX_TOPICS, Topics, topics
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

QUERY = "农业"
_ENDS = 10


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds news/ and the labels.")],
    labelled: Annotated[str, typer.Option(help="The file of labels.")] = "topics-2.tsv",
    imported: Annotated[
        str, typer.Option(help="The index prefix under which news/ is already imported.")
    ] = "",
    query: Annotated[str, typer.Option(help="A keyword with about 2,000 stories.")] = QUERY,
    cost: Annotated[bool, typer.Option(help="Also measure time and memory.")] = True,
) -> None:
    items = read_articles([data / "news"], ReadOptions())
    corpus = [item for item in items if isinstance(item, Article)]
    with (data / labelled).open(encoding="utf-8") as table:
        labels = {row["id"]: row["topic"] for row in csv.DictReader(table, delimiter="\t")}
    store = empty(store_named("topics"))
    try:
        import_articles(store, [article for article in corpus if article.id in labels])
        with service(store) as port:
            report_quality(Client(port), labels)
        if cost and imported:
            report_cost(Store(store.engine, imported), query)
        elif cost:
            import_articles(store := empty(store), corpus)
            without_caches(store)
            report_cost(store, query)
    finally:
        empty(store)


def report_quality(api: Client, labels: Mapping[str, str]) -> None:
    """All labelled articles, and then each day that has a tenth of them as a search of its own."""
    hits = _every_hit(api)
    days = Counter(hit["published_at"][:10] for hit in hits)
    print("| articles | grouped by | B-cubed F | pairwise F |\n| --- | --- | --- | --- |")
    for day in ("", *sorted(day for day in days if days[day] > len(hits) / 10)):
        found = api.get("/api/search/topics", since=day, until=day, size=MAX_TOPICS)["topics"]
        topic_of = {story: at for at, topic in enumerate(found) for story in topic["story_ids"]}
        shown = [hit for hit in hits if hit["published_at"].startswith(day)]
        truth, stories = [labels[hit["id"]] for hit in shown], [hit["story_id"] for hit in shown]
        for name, groups in (("story", stories), ("topic", [topic_of[each] for each in stories])):
            scores = f"{b_cubed(groups, truth):.3f} | {pairwise(groups, truth):.3f}"
            print(f"| {day or 'all'} ({len(shown):,}) | {name} | {scores} |", flush=True)


def b_cubed(groups: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    shared = Counter(zip(groups, truth, strict=True))
    found, real = Counter(groups), Counter(truth)
    precision = sum(n * n / found[group] for (group, _), n in shared.items()) / len(truth)
    recall = sum(n * n / real[label] for (_, label), n in shared.items()) / len(truth)
    return 2 * precision * recall / (precision + recall)


def pairwise(groups: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    def pairs(labels: Sequence[Hashable]) -> int:
        return sum(n * (n - 1) for n in Counter(labels).values())

    return 2 * pairs(list(zip(groups, truth, strict=True))) / (pairs(groups) + pairs(truth))


def fresh_listings(api: Client, query: str) -> Callable[[int], Any]:
    """Topics are remembered. Each call ends the period elsewhere, so that none is reused."""
    newest = api.get("/api/search", q=query, sort="newest", size=100)["hits"]
    ends = cycle(list(dict.fromkeys(hit["published_at"] for hit in newest))[:_ENDS])
    return lambda size: api.get("/api/search/topics", q=query, size=size, until=next(ends))


def report_cost(store: Store, query: str) -> None:
    heading("Cost")
    with service(store) as port:
        api = Client(port)
        listed = fresh_listings(api, query)
        first, *_, again = (listed(30) for _ in range(_ENDS + 1))
        assert first == again, "The same request gave another answer."
        page = partial(api.get, "/api/search", q=query)
        timed(page, runs=1, warm_up=500)
        for name, size in (
            (f"30 topics of {query} ({first['covered']:,} stories)", 30),
            (f"all its {first['found']:,} topics", MAX_TOPICS),
        ):
            ours, plain = timed(partial(listed, size), page, runs=9, warm_up=2)
            comparison(name, ours, f"one page: {plain}", ours.median / plain.median)

    def afresh(q: str) -> Topics:
        return on_latest(Service(Store(store.engine, store.prefix)), Search(q=q), topics)

    afresh(query)  # Loads the dictionaries.
    for q in (query, ""):
        tracemalloc.start()
        found = afresh(q)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        figure(f"peak memory for {found.stories:,} stories", f"{peak / 2**20:,.0f} MB")


def _every_hit(api: Client) -> list[dict[str, str]]:
    hits, cursor = [], ""
    while cursor is not None:
        page = api.get("/api/search", dedup="off", size=100, cursor=cursor)
        hits, cursor = hits + page["hits"], page["next_cursor"]
    return hits


if __name__ == "__main__":
    typer.run(main)
