"""Scoring a classifier on articles that it has not seen, nor any copy of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean

from corpus.article import Article, key_of
from corpus.sketch import overlap, sketch_of
from corpus.tone.features import opening_of
from corpus.tone.fitting import Example
from corpus.tone.labels import TONES, Tone
from corpus.tone.model import Classifier

FOLDS = 5
# Looser than the reprint rule: two bulletins from one template also give each other away.
_LEAST_OVERLAP = 0.3


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    """Over the tones that occur among the labels."""
    negative_f1: float


def scores_of(labels: Sequence[Tone], guesses: Sequence[Tone]) -> Scores:
    labelled, guessed = Counter(labels), Counter(guesses)
    right = Counter(label for label, guess in zip(labels, guesses, strict=True) if label == guess)
    f1 = {tone: 2 * right[tone] / (labelled[tone] + guessed[tone] or 1) for tone in TONES}
    return Scores(right.total() / len(labels), mean(f1[tone] for tone in labelled), f1["negative"])


def families_of(articles: Sequence[Article]) -> list[int]:
    """For each article, a number that it shares with its likely copies."""
    sketches = [sketch_of(article) for article in articles]
    parents = list(range(len(articles)))

    def root_of(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    first_with_band: dict[int, int] = {}
    first_with_opening: dict[str, int] = {}
    for at, (article, sketch) in enumerate(zip(articles, sketches, strict=True)):
        candidates = {first_with_band.setdefault(band, at) for band in sketch.bands} - {at}
        copies = [each for each in candidates if overlap(sketch, sketches[each]) >= _LEAST_OVERLAP]
        copies.append(first_with_opening.setdefault(opening_of(article).text, at))
        for copy in copies:
            parents[root_of(copy)] = root_of(at)
    return [root_of(at) for at in range(len(articles))]


def folds_of(families: Sequence[int]) -> list[int]:
    """Deal whole families out to the folds, in an order that follows no order of the input."""
    shuffled = sorted(set(families), key=lambda family: key_of(str(family)))
    fold_of = {family: place % FOLDS for place, family in enumerate(shuffled)}
    return [fold_of[family] for family in families]


def held_out(
    examples: Sequence[Example],
    folds: Sequence[int],
    fit: Callable[[list[Example]], Classifier],
) -> list[Classifier]:
    """For each example, a classifier that was fitted without its fold."""
    without = {
        fold: fit([each for each, own in zip(examples, folds, strict=True) if own != fold])
        for fold in set(folds)
    }
    return [without[fold] for fold in folds]


def guesses_of(classifiers: Sequence[Classifier], examples: Sequence[Example]) -> list[Tone]:
    """Each example's tone, by the classifier in the same place."""
    pairs = zip(classifiers, examples, strict=True)
    return [classifier.guess(opening_of(example.article)) for classifier, example in pairs]
