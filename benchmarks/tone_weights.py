"""Makes the shipped tone weights from the data folder. The same data gives the same file."""

import csv
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import typer

from corpus.article import Article
from corpus.tone import TONES
from corpus.tone.features import BUCKETS, Features, grams_of, opening_of, presence_in
from corpus.tone.fitting import Example, fitted
from corpus.tone.labels import supplied_tone
from corpus.tone.model import SHIPPED_WEIGHTS, Classifier, ToneModel
from indexer.files import ReadOptions, read_articles

Data = Annotated[Path, typer.Argument(exists=True, help="Holds news/ and tone/.")]

_SEED_WEIGHT = 2.0
# One collection of short bulletins would otherwise be nearly half of the unlabelled news.
_MOST_FROM_A_FILE = 12_000
_SPREAD_SHARE = 0.8
# Smaller weights change no guess to speak of, and zeros compress.
_NEGLIGIBLE = 0.004
# What a word's lean to a tone (the row) becomes when the word is denied. "Not good" is bad, but
# "not bad" is only a little good, and "not" says nothing of a neutral word.
_WHEN_DENIED = np.array([[-0.4, 0.1, 0.3], [0, 0, 0], [0.8, 0, -0.8]], dtype=np.float32)
_FAINT = 0.1


@dataclass(frozen=True)
class ToneData:
    news: list[Example]
    unlabelled_news: list[Article]
    posts: list[Example]

    @classmethod
    def read(cls, folder: Path) -> Self:
        with (folder / "tone" / "news.tsv").open(encoding="utf-8") as table:
            labels = {row["id"]: row["tone"] for row in csv.DictReader(table, delimiter="\t")}
        news, unlabelled = [], []
        for articles in map(_articles_in, sorted((folder / "news").iterdir())):
            news += [Example(each, labels[each.id]) for each in articles if each.id in labels]
            others = [each for each in articles if each.id not in labels]
            unlabelled += others[:: len(others) // _MOST_FROM_A_FILE + 1]
        posts = _articles_in(folder / "tone" / "posts.jsonl.gz")
        return cls(news, unlabelled, [Example(each, supplied_tone(each.extra)) for each in posts])


class NewsRecipe:
    """Two thousand labels cover few words, so unlabelled news fills in the rest.

    A first classifier scores the unlabelled articles, each bucket takes the mean score of those
    that hold it, and the second classifier starts from there. Too few labels hold a denial to fit
    the twins, so they are derived at the end.
    """

    def __init__(self, unlabelled: Sequence[Article]) -> None:
        self._seeded = _seeded(unlabelled)
        self._unlabelled = [self._seeded.features(opening_of(each)) for each in unlabelled]

    def fit(self, examples: Sequence[Example]) -> Classifier:
        spread = _spread(fitted(self._seeded, examples, balance=1), self._unlabelled)
        start = _SPREAD_SHARE * spread + (1 - _SPREAD_SHARE / 2) * self._seeded.weights
        plain = _pruned(fitted(replace(self._seeded, weights=start), examples, balance=1))
        return _with_twins(plain)


def fit_posts(examples: Sequence[Example]) -> Classifier:
    examples = [*examples, *_invented_denials()]
    start = _with_twins(_seeded([example.article for example in examples]))
    return _pruned(fitted(start, examples, cost=0.4, balance=0.5))


def main(data: Data, output: Path = Path(str(SHIPPED_WEIGHTS))) -> None:
    labelled = ToneData.read(data)
    news = NewsRecipe(labelled.unlabelled_news).fit(labelled.news)
    size = output.write_bytes(
        ToneModel({"news": news, "posts": fit_posts(labelled.posts)}).to_bytes()
    )
    print(f"Wrote {size:,} bytes to {output}.")


def _articles_in(path: Path) -> list[Article]:
    return [item for item in read_articles([path], ReadOptions()) if isinstance(item, Article)]


def _seeded(articles: Sequence[Article]) -> Classifier:
    """Knows how rare each bucket is among these articles, and the seed words."""
    holders = np.ones(BUCKETS)
    for article in articles:
        holders[presence_in(opening_of(article)).buckets] += 1
    rarity = np.log(len(articles) / holders) + 1
    weights = np.zeros((BUCKETS, len(TONES)), dtype=np.float32)
    seeds = tomllib.loads(Path(__file__).with_name("tone_seeds.toml").read_text(encoding="utf-8"))
    for tone, words in seeds.items():
        buckets = [grams_of(word).buckets[-1] for word in words.split()]
        weights[buckets] = [_SEED_WEIGHT if each == tone else -_SEED_WEIGHT / 2 for each in TONES]
    return Classifier(rarity.astype(np.float32), weights, np.zeros(len(TONES), dtype=np.float32))


def _with_twins(classifier: Classifier) -> Classifier:
    """Reads negation, and takes a denied word for roughly its opposite."""
    plain = classifier.weights
    twins = np.maximum(plain - plain.mean(axis=1, keepdims=True), 0) @ _WHEN_DENIED
    twins[abs(twins).max(axis=1) < _FAINT] = 0
    return replace(classifier, weights=np.concatenate((plain, twins)))


def _invented_denials() -> list[Example]:
    """Real posts with 不 are mostly complaints, so alone they teach that any denial is one."""
    kinds = tomllib.loads(Path(__file__).with_name("tone_denials.toml").read_text(encoding="utf-8"))
    return [
        Example(Article(content=frame.replace("_", word)), kind["tone"])
        for kind in kinds.values()
        for frame in kind["frames"].split()
        for word in kind["words"].split()
    ]


def _spread(teacher: Classifier, rows: Sequence[Features]) -> np.ndarray:
    """Weights from the teacher's scores of these rows, scaled to give scores as widely spread."""
    scores = np.array([teacher.scores(row) for row in rows])
    scores -= scores.mean(axis=0)
    sums, masses = np.zeros_like(teacher.weights), np.ones(BUCKETS, dtype=np.float32)
    for (buckets, values), score in zip(rows, scores, strict=True):
        sums[buckets] += np.outer(values, score)
        masses[buckets] += values
    pupil = replace(teacher, weights=sums / masses[:, None], bias=np.zeros_like(teacher.bias))
    return pupil.weights * (scores.std() / np.array([pupil.scores(row) for row in rows]).std())


def _pruned(classifier: Classifier) -> Classifier:
    weights = np.where(abs(classifier.weights) < _NEGLIGIBLE, 0, classifier.weights)
    return replace(classifier, weights=weights)


if __name__ == "__main__":
    typer.run(main)
