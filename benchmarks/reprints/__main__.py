"""The reprint rule on unseen pairs, after a real import: the tables of docs/dedup.md."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import starmap
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.headlines import HEADLINE, OTHER_NEWS, RESPELT, SAME_NEWS
from benchmarks.reprints.labels import Labelled, Pair, labelled
from benchmarks.reprints.tables import Table
from benchmarks.workbench import empty, store_named
from corpus.article import Article
from corpus.reprints import is_reprint
from corpus.reprints.sketch import sketch_of
from engine.store import Store
from indexer.writing.importer import import_articles
from tingchao.settings import Settings
from tingchao.wiring import open_store

_RUNS = 10
_FLOODS = (1_000, 10_000)
_FORM = (
    "我是{name}，正在参加云溪市第三届青年歌手大赛，我的编号是{}号，目前已经获得{}票，"
    "请大家动动手指为我投上宝贵的一票，感谢各位的支持"
)
_NOON = datetime(2024, 5, 1, 4, tzinfo=UTC)


def main(
    data: Annotated[
        Path, typer.Argument(exists=True, help="Holds the news, the posts and their pairs.")
    ],
    imported: Annotated[
        str, typer.Option(help="The index prefix under which news/ is already imported.")
    ] = "",
) -> None:
    score_headlines()
    score_posts(data)
    score_news(data, imported)
    time_floods()


def score_headlines() -> None:
    cases = [
        *(
            Pair(form.format(one), form.format(other), "different", kind)
            for kind, forms in OTHER_NEWS.items()
            for form, one, other in forms
        ),
        *(
            Pair(HEADLINE, form.format(HEADLINE), "reprint", "decorated")
            for forms in SAME_NEWS.values()
            for form in forms
        ),
        *(Pair(one, other, "reprint", "respelt") for one, other in RESPELT),
    ]
    table, texts = Table("headlines", cases), {text for case in cases for text in case[:2]}
    for field, shape in (("title", "titles with no body"), ("content", "posts")):
        with _scratch() as store:
            rows = ({"id": text, field: text, "published_at": _NOON} for text in texts)
            import_articles(store, [*map(Article.model_validate, rows)])
            table.add(f"Tingchao, imported as {shape}", _share_a_story(store, cases))


def score_posts(data: Path) -> None:
    unseen = labelled(data, "posts", unseen=True)
    with _scratch() as store:
        _import_shuffled(store, list(unseen.articles.values()))
        _print_tables("posts", unseen, store)


def score_news(data: Path, imported: str) -> None:
    unseen = labelled(data, "news", unseen=True)
    pairs = unseen.given + unseen.added
    with _scratch() as scratch:
        store = open_store(Settings(index=imported)) if imported else scratch
        if not imported:
            import_articles(store, unseen.articles.values())
        _print_tables("news", unseen, store)
        in_order = _share_a_story(store, pairs)
    with _scratch() as store:
        _import_shuffled(store, list(unseen.articles.values()))
        shuffled = _share_a_story(store, pairs)
    changed = sum(one != other for one, other in zip(in_order, shuffled, strict=True))
    print(f"\nA shuffled import in {_RUNS} runs changed {changed} of {len(pairs)} decisions.")


def _print_tables(genre: str, unseen: Labelled, store: Store) -> None:
    for title, pairs in ((genre, unseen.given), (f"{genre}, near the boundary", unseen.added)):
        table = Table(title, pairs)
        table.add_baselines(unseen.articles)
        sketches = [
            sorted((sketch_of(unseen.articles[each]) for each in pair[:2]), key=attrgetter("order"))
            for pair in pairs
        ]
        table.add(
            "found by the lookup",
            (not set(one.bands).isdisjoint(other.bands) for one, other in sketches),
        )
        table.add("the rule, on each pair alone", starmap(is_reprint, sketches))
        table.add("Tingchao, after an import", _share_a_story(store, pairs))


def time_floods() -> None:
    """Near-copies make one story, and one form filled in again and again makes one each."""
    floods = {
        "near-copies": HEADLINE * 3 + "，{name}",
        "forms with other names": "{name}" + HEADLINE * 3,
        "forms with other names and numbers": _FORM,
    }
    few, many = _FLOODS
    for kind, form in floods.items():
        ratio = _seconds_to_import(form, many) / _seconds_to_import(form, few)
        print(f"{many:,} {kind}: {ratio:.1f} times as long as {few:,}.")


def _seconds_to_import(form: str, count: int) -> float:
    """By the clock: this process's CPU time would leave out the workers of a large import."""
    chance, letters = random.Random(0), [*map(chr, range(0x4E00, 0x5E00))]
    names = ("".join(chance.choices(letters, k=6)) for _ in range(count))
    texts = (form.format(*chance.sample(range(100_000), 2), name=name) for name in names)
    posts = [Article(id=str(n), content=text) for n, text in enumerate(texts)]
    with _scratch() as store:
        import_articles(store, [])  # Making the index is no part of it.
        started = time.perf_counter()
        import_articles(store, posts)
        return time.perf_counter() - started


@contextmanager
def _scratch() -> Iterator[Store]:
    store = empty(store_named("reprints"))
    try:
        yield store
    finally:
        empty(store)


def _import_shuffled(store: Store, articles: list[Article]) -> None:
    """Articles that share no band with any other cannot affect a story, and are left out."""
    bands = [sketch_of(article).bands for article in articles]
    holders = Counter(band for each in bands for band in each)
    linked = [
        article
        for article, own in zip(articles, bands, strict=True)
        if any(holders[band] > 1 for band in own)
    ]
    random.Random(0).shuffle(linked)
    for run in range(_RUNS):
        import_articles(store, linked[run::_RUNS])


def _share_a_story(store: Store, pairs: Sequence[Pair]) -> list[bool]:
    ids = [each for pair in pairs for each in (pair.a, pair.b)]
    stories = store.engine.get(store.index("articles"), ids, ["story"])
    return [pair.a in stories and stories[pair.a] == stories.get(pair.b) for pair in pairs]


if __name__ == "__main__":
    typer.run(main)
