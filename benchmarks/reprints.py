"""The reprint rule beside simhash and MinHash, on labelled pairs: the tables of docs/dedup.md."""

import csv
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from datasketch import MinHash, MinHashLSH
from numpy.typing import NDArray
from simhash import Simhash

from benchmarks.workbench import command, empty, store_named
from corpus.article import Article
from corpus.folding import fold
from corpus.reprints import plain_verdict
from corpus.reprints.weighing import Signals, signals_of
from corpus.sketch import runs_of, sketch_of
from corpus.wording import letters_of
from corpus.words import segmenter_for
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from indexer.importer import import_articles

COLUMNS = ("reprint", "copy", "edited", "trimmed", "statement", "different", "template", "update")
# Hiding news is worse than showing a copy, so a merge needs odds of about 5 to 2.
LOG_ODDS_TO_MERGE = 0.9
_FOLDS = 10
_RUNS = 10

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Pair:
    one: str
    other: str
    label: str
    kind: str


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="Holds news/ and reprint-pairs.tsv.")],
    imported: Annotated[
        str, typer.Option(help="The index prefix under which news/ is already imported.")
    ] = "",
) -> None:
    items = read_articles([data / "news"], ReadOptions())
    corpus = {item.id: item for item in items if isinstance(item, Article)}
    with (data / "reprint-pairs.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        pairs = [Pair(row["a"], row["b"], row["label"], row["kind"]) for row in rows]

    sizes = Counter(column for pair in pairs for column in (pair.label, pair.kind))
    print("| pairs merged |", " | ".join(f"{name} ({sizes[name]})" for name in COLUMNS), "|")
    print("| --- " * (len(COLUMNS) + 1) + "|")

    def report(method: str, merged: Sequence[bool]) -> None:
        hits = [pair for pair, is_merged in zip(pairs, merged, strict=True) if is_merged]
        counts = Counter(column for pair in hits for column in (pair.label, pair.kind))
        shares = " | ".join(f"{counts[name] / sizes[name]:.1%}" for name in COLUMNS)
        print(f"| {method} | {shares} |", flush=True)

    for method, judge in _baselines(corpus).items():
        report(method, [judge(pair.one, pair.other) for pair in pairs])
    cross_validated, weights = _fit(corpus, pairs)
    report("Tingchao's rule on each pair, cross-validated", cross_validated)

    store = empty(store_named("reprints"))
    try:
        if not imported:
            with command(store, "index", str(data / "news")) as process:
                process.wait()
        in_order = _share_a_story(Store(store.engine, imported or store.prefix), pairs)
        report("Tingchao, after importing the whole corpus", in_order)
        store = empty(store)
        _import_shuffled(store, list(corpus.values()))
        shuffled = _share_a_story(store, pairs)
        report(f"Tingchao, shuffled and in {_RUNS} runs", shuffled)
    finally:
        empty(store)
    changed = sum(one != other for one, other in zip(in_order, shuffled, strict=True))
    print(f"\nShuffling changed {changed} of {len(pairs)} decisions.")
    print(f"WEIGHTS = {Signals(*weights[:-1].round(2).tolist())}")
    print(f"THRESHOLD = {LOG_ODDS_TO_MERGE - weights[-1]:.2f}")


def _baselines(corpus: dict[str, Article]) -> dict[str, Callable[[str, str], bool]]:
    def text_of(article_id: str) -> str:
        return fold(f"{corpus[article_id].title} {corpus[article_id].content}")

    @cache
    def simhash(article_id: str) -> Simhash:
        counts = Counter(segmenter_for().words(text_of(article_id)))
        return Simhash({word: min(count, 255) for word, count in counts.items()})

    @cache
    def minhash(article_id: str) -> MinHash:
        sketch = MinHash(num_perm=128)
        sketch.update_batch([run.encode() for run in runs_of(letters_of(text_of(article_id)), 5)])
        return sketch

    def within(distance: int) -> Callable[[str, str], bool]:
        return lambda one, other: simhash(one).distance(simhash(other)) <= distance

    def collide(threshold: float) -> Callable[[str, str], bool]:
        index = MinHashLSH(threshold, num_perm=128)

        def judge(one: str, other: str) -> bool:
            if one not in index:
                index.insert(one, minhash(one))
            return one in index.query(minhash(other))

        return judge

    return {f"`simhash`, distance ≤ {each}": within(each) for each in (3, 9)} | {
        f"`datasketch` MinHashLSH at {each}": collide(each) for each in (0.5, 0.7)
    }


def _fit(corpus: dict[str, Article], pairs: Sequence[Pair]) -> tuple[list[bool], Vector]:
    """Each pair's verdict by weights that never saw it, and the weights fitted to all pairs."""
    sketches = [
        sorted((sketch_of(corpus[each]) for each in (pair.one, pair.other)), key=lambda s: s.order)
        for pair in pairs
    ]
    signals = np.array([signals_of(*each) for each in sketches], float)
    labels = np.array([pair.label == "reprint" for pair in pairs], float)
    folds = np.random.default_rng(0).permutation(len(pairs)) % _FOLDS
    log_odds = np.zeros(len(pairs))
    for held_out in (folds == each for each in range(_FOLDS)):
        weights = _logistic(signals[~held_out], labels[~held_out])
        log_odds[held_out] = signals[held_out] @ weights[:-1] + weights[-1]
    verdicts = [
        bool(odds > LOG_ODDS_TO_MERGE) if (plain := plain_verdict(*each)) is None else plain
        for each, odds in zip(sketches, log_odds, strict=True)
    ]
    return verdicts, _logistic(signals, labels)


def _logistic(signals: Vector, labels: Vector) -> Vector:
    """Ridge logistic regression by Newton's method. The last weight is the intercept."""
    mean, spread = signals.mean(axis=0), signals.std(axis=0)
    scaled = np.column_stack(((signals - mean) / spread, np.ones(len(labels))))
    weights = np.zeros(scaled.shape[1])
    for _ in range(10):
        chances = 1 / (1 + np.exp(-scaled @ weights))
        curvature = (scaled.T * chances * (1 - chances)) @ scaled + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, scaled.T @ (chances - labels) + weights)
    unscaled = weights[:-1] / spread
    return np.append(unscaled, weights[-1] - unscaled @ mean)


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
    ids = [each for pair in pairs for each in (pair.one, pair.other)]
    stories = store.engine.get(store.index("articles"), ids, ["story"])
    return [pair.one in stories and stories[pair.one] == stories.get(pair.other) for pair in pairs]


if __name__ == "__main__":
    typer.run(main)
