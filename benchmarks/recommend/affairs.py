"""Does related reading keep to an article's affair? `python -m benchmarks.recommend.affairs DATA`.

The articles of `event_monitor` have their affair as their category. Ranked by their number of
articles, every second affair is set aside, and played no part in choosing the rule.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.workbench import empty, store_named
from corpus.article import Article
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.writing.importer import import_articles
from recommend.catalogue import EngineCatalogue
from recommend.history import EngineHistory
from recommend.replay.player import SIZE
from recommend.settings import RecommendSettings
from recommend.strategies import Ranker

_LABELLED = "event_monitor"
# With the affair of all their articles. General news has none, and is always a wrong item.
_BESIDE = {"zte_2018": "中兴", "rss_2026": None}
_SOURCES_AN_AFFAIR = 40


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with articles in news/.")],
    tuning: Annotated[bool, typer.Option(help="Score the affairs that are not set aside.")] = False,
    imported: Annotated[
        str, typer.Option(help="The index prefix under which the three files are already imported.")
    ] = "",
) -> None:
    files = {name: _articles(data, name) for name in (_LABELLED, *_BESIDE)}
    affair_of = {
        article.id: _BESIDE.get(name, article.category)
        for name, articles in files.items()
        for article in articles
    }
    by_size = [name for name, _ in Counter(it.category for it in files[_LABELLED]).most_common()]
    sources = {
        affair: [each.id for each in files[_LABELLED] if each.category == affair]
        for affair in by_size[0 if tuning else 1 :: 2]
    }
    store = empty(store_named("affairs"))
    try:
        if not imported:
            import_articles(store, [article for each in files.values() for article in each])
        report(Store(store.engine, imported) if imported else store, sources, affair_of)
    finally:
        empty(store)


def report(
    store: Store, sources: Mapping[str | None, Sequence[str]], affair_of: Mapping[str, str | None]
) -> None:
    """The last column hides the affair's other stories, so that every item shown is padding."""
    story_of = EngineCatalogue(store).stories(affair_of)
    stories: defaultdict[str | None, set[int]] = defaultdict(set)
    for article_id, story in story_of.items():
        stories[affair_of[article_id]].add(story)
    print("| affair | lists | from another affair | full | items with the affair hidden |")
    print("| --- " * 5 + "|")
    total: Counter[str] = Counter()
    for affair, ids in sources.items():
        one_a_story = [*{story_of[each]: each for each in ids}.values()]
        counts: Counter[str] = Counter()
        for source in random.Random(0).sample(one_a_story, len(one_a_story))[:_SOURCES_AN_AFFAIR]:
            shown = _related(store, source, {story_of[source]})
            counts.update(
                lists=1,
                places=min(SIZE, len(stories[affair]) - 1),
                items=len(shown),
                wrong=sum(affair_of[each] != affair for each in shown),
                padding=len(_related(store, source, stories[affair])),
            )
        _print_row(affair, counts)
        total += counts
    _print_row("all", total)


def _articles(data: Path, name: str) -> list[Article]:
    items = read_articles([data / "news" / f"{name}.jsonl.gz"], ReadOptions())
    return [item for item in items if isinstance(item, Article)]


def _related(store: Store, article_id: str, hidden: Set[int]) -> list[str]:
    catalogue, settings = EngineCatalogue(store), RecommendSettings()
    ranker = Ranker(catalogue, EngineHistory(store, settings), settings, hidden, SIZE)
    source = catalogue.cards([article_id])[article_id]
    return [each.article_id for each in ranker.related(source, "auto")]


def _print_row(name: str | None, counts: Counter[str]) -> None:
    lists, items, wrong = counts["lists"], counts["items"], counts["wrong"]
    astray = f"{wrong} of {items} ({wrong / (items or 1):.1%})"
    full, padding = items / counts["places"], counts["padding"] / lists
    print(f"| {name} | {lists} | {astray} | {full:.0%} | {padding:.1f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
