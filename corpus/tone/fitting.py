"""Fitting a classifier to labelled articles, and scoring it on those that it has not seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import NamedTuple

import numpy as np

from corpus.article import Article, key_of
from corpus.reprints.sketch import overlap, sketch_of
from corpus.tone.features import opening_of
from corpus.tone.labels import TONES, Tone
from corpus.tone.model import Classifier

_PASSES = 6
# The bias is learnt as the weight of a feature that always has this value.
_BIAS_FEATURE = 0.3


class Example(NamedTuple):
    article: Article
    tone: Tone


def fitted(
    start: Classifier,
    examples: Sequence[Example],
    cost: float = 1.0,
    balance: float = 0.0,
    anchors: Sequence[Article] = (),
) -> Classifier:
    """A linear SVM for each tone, which strays from `start` only as far as the examples demand.

    The loss is the squared hinge, times `cost`, and the method is dual coordinate descent.
    With a `balance` of 1 the tones count alike, however few examples one of them has.
    The `anchors` have no label: each only resists being pushed away from the tone of `start`.
    """
    labelled = len(examples)
    examples = [*examples, *(Example(each, start.guess(opening_of(each))) for each in anchors)]
    rows = [start.features(opening_of(example.article)) for example in examples]
    signs = 2 * np.eye(len(TONES))[[TONES.index(example.tone) for example in examples]] - 1
    margins = np.ones(signs.shape)
    for at in range(labelled, len(examples)):
        margins[at] = np.minimum(signs[at] * start.scores(rows[at]), 1)
    sizes = Counter(example.tone for example in examples)
    even_size = len(examples) / len(TONES)
    slack = [0.5 / cost * (sizes[each.tone] / even_size) ** balance for each in examples]

    result = replace(start, weights=start.weights.copy(), bias=start.bias.copy())
    duals = np.zeros(signs.shape)
    order = np.random.RandomState(0)  # Unlike the newer generators, frozen across NumPy releases.
    for _ in range(_PASSES):
        for at in order.permutation(len(examples)):
            shortfall = margins[at] - signs[at] * result.scores(rows[at]) - slack[at] * duals[at]
            step = np.maximum(shortfall / (1 + _BIAS_FEATURE**2 + slack[at]), -duals[at])
            if step.any():
                duals[at] += step
                result.weights[rows[at].buckets] += np.outer(rows[at].values, step * signs[at])
                result.bias[:] += _BIAS_FEATURE**2 * step * signs[at]
    return result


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


MIN_EXAMPLES = 2 * FOLDS
_COST = 0.5
_ONE_PROBE_IN = 4
# With fewer, a few corrections upset other guesses. With more, a team's labels teach little.
_EXAMPLES_FOR_A_MISTAKE = 8


@dataclass(frozen=True)
class Adapted:
    classifier: Classifier
    examples: int
    before: Scores
    after: Scores
    """Cross-validated: each example is guessed by a classifier that saw no copy of it."""
    probes: int
    changed: int
    """Of the `probes`: unlabelled articles that took no part in the fitting."""


def adapted(
    start: Classifier, examples: Sequence[Example], unlabelled: Sequence[Article]
) -> Adapted:
    """Corrections are all mistakes, so alone they would teach that the model is always wrong.

    Unlabelled articles therefore anchor the fit, as many as make the mistakes a small share.
    """
    families = families_of([*(example.article for example in examples), *unlabelled])
    own, others = families[: len(examples)], families[len(examples) :]
    labelled = set(own)
    by_family = dict(zip(others, unlabelled, strict=True))
    anchors = [article for family, article in by_family.items() if family not in labelled]
    probes = [opening_of(article) for article in anchors[::_ONE_PROBE_IN]]
    del anchors[::_ONE_PROBE_IN]

    def fit(some: Sequence[Example]) -> Classifier:
        mistakes = sum(start.guess(opening_of(article)) != tone for article, tone in some)
        lacking = max(_EXAMPLES_FOR_A_MISTAKE * mistakes - len(some), 0)
        return fitted(start, some, _COST, anchors=anchors[:lacking])

    result = fit(examples)
    labels = [example.tone for example in examples]
    return Adapted(
        result,
        len(examples),
        before=scores_of(labels, guesses_of([start] * len(examples), examples)),
        after=scores_of(labels, guesses_of(held_out(examples, folds_of(own), fit), examples)),
        probes=len(probes),
        changed=sum(result.guess(probe) != start.guess(probe) for probe in probes),
    )
