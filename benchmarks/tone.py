"""The tone model beside SnowNLP, and what it costs an import: the tables of docs/tone.md."""

import time
from collections.abc import Callable, Sequence

import typer
from snownlp import SnowNLP

from benchmarks.tone_weights import Data, NewsRecipe, ToneData, fit_posts
from corpus.article import Article
from corpus.reprints.sketch import sketch_of
from corpus.text.words import segmenter_for
from corpus.tone import Tone
from corpus.tone.features import opening_of
from corpus.tone.fitting import Example, families_of, folds_of, guesses_of, held_out, scores_of
from corpus.tone.model import shipped_model
from indexer.writing.prepared import prepare_all

# SnowNLP reads only some dozens of texts a second.
_SNOWNLP_SAMPLE = 2_500
_TIMED_ARTICLES = 5_000


def main(data: Data) -> None:
    labelled = ToneData.read(data)
    news, posts = labelled.news, labelled.posts
    print("| articles | method | macro-F1 | F1 of negative | accuracy |")
    print("| --- " * 5 + "|")

    recipe = NewsRecipe(_without_copies_of(news, labelled.unlabelled_news))
    classifiers = held_out(news, _folds(news), recipe.fit)
    _report("news", "Tingchao", news, guesses_of(classifiers, news))
    headlines = [Example(Article(title=each.article.title), each.tone) for each in news]
    _report("news", "Tingchao, given the headline alone", news, guesses_of(classifiers, headlines))
    collections = [each.article.id.rpartition("-")[0] for each in news]
    classifiers = held_out(news, list(map(collections.index, collections)), recipe.fit)
    _report(
        "news", "Tingchao, with no label from that collection", news, guesses_of(classifiers, news)
    )
    _report_snownlp("news", news)

    _report(
        "posts", "Tingchao", posts, guesses_of(held_out(posts, _folds(posts), fit_posts), posts)
    )
    _report_snownlp("posts", posts)

    print()
    _report_cost("news", labelled.unlabelled_news)
    _report_cost("posts", [each.article for each in posts])


def _without_copies_of(examples: Sequence[Example], articles: Sequence[Article]) -> list[Article]:
    """So that a held-out article has not been seen even without its label."""
    bands = {band for example in examples for band in sketch_of(example.article).bands}
    return [article for article in articles if bands.isdisjoint(sketch_of(article).bands)]


def _folds(examples: Sequence[Example]) -> list[int]:
    return folds_of(families_of([example.article for example in examples]))


def _report(genre: str, method: str, examples: Sequence[Example], guesses: list[Tone]) -> None:
    scores = scores_of([example.tone for example in examples], guesses)
    figures = f"{scores.macro_f1:.3f} | {scores.negative_f1:.3f} | {scores.accuracy:.3f}"
    print(f"| {len(examples):,} {genre} | {method} | {figures} |", flush=True)


def _report_snownlp(genre: str, examples: Sequence[Example]) -> None:
    sample = examples[:: len(examples) // _SNOWNLP_SAMPLE + 1]
    chances = [SnowNLP(opening_of(each.article).text).sentiments for each in sample]
    guesses = ["negative" if p < 1 / 3 else "positive" if p > 2 / 3 else "neutral" for p in chances]
    _report(genre, "SnowNLP, cut at ⅓ and ⅔", sample, guesses)


def _report_cost(genre: str, articles: Sequence[Article]) -> None:
    """The engine's work is left out, so the share of a whole import is smaller."""
    sample = articles[:: len(articles) // _TIMED_ARTICLES + 1]
    segmenter = segmenter_for()
    whole = _cpu_seconds(lambda batch: prepare_all(batch, segmenter), sample)
    tone = _cpu_seconds(shipped_model().guesses, sample)
    print(
        f"{genre}: a guess takes {tone * 1e6:.0f} µs of CPU, and adds {tone / (whole - tone):.1%} "
        f"to the {(whole - tone) * 1e6:.0f} µs of preparing an article."
    )


def _cpu_seconds(work: Callable[[Sequence[Article]], object], articles: Sequence[Article]) -> float:
    def run() -> float:
        started = time.process_time()
        work(articles)
        return (time.process_time() - started) / len(articles)

    return min(run() for _ in range(3))


if __name__ == "__main__":
    typer.run(main)
