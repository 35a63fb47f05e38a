"""The reprint rule on labelled pairs, after a real import: the tables of docs/dedup.md."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.headlines import HEADLINE, OTHER_NEWS, RESPELT, SAME_NEWS
from benchmarks.reprint_pairs import Pair, Table, read_pairs
from benchmarks.reprint_weights import fit
from benchmarks.workbench import command, empty, store_named
from corpus.article import Article
from corpus.sketch import sketch_of
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.importer import import_articles
from tingchao.settings import Settings
from tingchao.wiring import open_store

_RUNS = 10
_FLOODS = (2_000, 8_000)
_NOON = datetime(2024, 5, 1, 4, tzinfo=UTC)


def main(
    data: Annotated[
        Path, typer.Argument(exists=True, help="Holds news/, reprint-pairs.tsv and posts/.")
    ],
    imported: Annotated[
        str, typer.Option(help="The index prefix under which news/ is already imported.")
    ] = "",
) -> None:
    score_headlines()
    score_posts(data / "posts")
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


def score_posts(folder: Path) -> None:
    posts, pairs = folder / "posts.jsonl.gz", read_pairs(folder / "pairs.tsv")
    table = Table("posts", pairs)
    table.add_baselines(_read_corpus(posts))
    table.add("Tingchao, after an import", _after_import(posts, pairs))


def score_news(data: Path, imported: str) -> None:
    corpus, pairs = _read_corpus(data / "news"), read_pairs(data / "reprint-pairs.tsv")
    table = Table("news", pairs)
    table.add_baselines(corpus)
    articles = [(corpus[pair.a], corpus[pair.b]) for pair in pairs]
    fitted = fit(articles, [pair.label == "reprint" for pair in pairs])
    table.add("Tingchao's rule on each pair, cross-validated", fitted.cross_validated)
    if imported:
        in_order = _share_a_story(open_store(Settings(index=imported)), pairs)
    else:
        in_order = _after_import(data / "news", pairs)
    table.add("Tingchao, after importing the whole corpus", in_order)
    with _scratch() as store:
        _import_shuffled(store, list(corpus.values()))
        shuffled = _share_a_story(store, pairs)
    changed = sum(one != other for one, other in zip(in_order, shuffled, strict=True))
    print(f"\nA shuffled import in {_RUNS} runs changed {changed} of {len(pairs)} decisions.")
    print(f"WEIGHTS = {fitted.weights}\nTHRESHOLD = {fitted.threshold}")


def time_floods() -> None:
    """Near-copies make one story, and one form filled in again and again makes one each."""
    floods = {"near-copies": HEADLINE * 3 + "，{}", "forms": "{}" + HEADLINE * 3}
    chance, letters = random.Random(0), [*map(chr, range(0x4E00, 0x5E00))]
    for name, form in floods.items():
        spent = []
        for size in _FLOODS:
            texts = (form.format("".join(chance.choices(letters, k=6))) for _ in range(size))
            posts = [Article(id=str(n), content=text) for n, text in enumerate(texts)]
            with _scratch() as store:
                started = time.process_time()
                import_articles(store, posts)
                spent.append(time.process_time() - started)
        print(f"{_FLOODS[1]:,} {name}: {spent[1] / spent[0]:.1f} times the CPU of {_FLOODS[0]:,}.")


def _read_corpus(path: Path) -> dict[str, Article]:
    items = read_articles([path], ReadOptions())
    return {item.id: item for item in items if isinstance(item, Article)}


@contextmanager
def _scratch() -> Iterator[Store]:
    store = empty(store_named("reprints"))
    try:
        yield store
    finally:
        empty(store)


def _after_import(path: Path, pairs: Sequence[Pair]) -> list[bool]:
    with _scratch() as store, command(store, "index", str(path)) as process:
        if process.wait():
            raise RuntimeError(f"tingchao index {path} ended with status {process.returncode}")
        return _share_a_story(store, pairs)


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
