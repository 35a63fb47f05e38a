"""Fits the weights of `corpus/reprints/weighing.py` to the pairs that no plain case settles."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article
from corpus.reprints import plain_verdict
from corpus.reprints.weighing import Signals, signals_of
from corpus.sketch import sketch_of

# Hiding news is worse than showing a copy.
LOG_ODDS_TO_MERGE = log(2)

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Fit:
    weights: Signals
    threshold: float
    cross_validated: list[bool]
    """Each pair's verdict by weights fitted to all the others."""


def fit(pairs: Sequence[tuple[Article, Article]], reprints: Sequence[bool]) -> Fit:
    sketches = [sorted(map(sketch_of, pair), key=attrgetter("order")) for pair in pairs]
    plain = [plain_verdict(*each) for each in sketches]
    doubtful = np.array([verdict is None for verdict in plain])
    signals = np.array([signals_of(*each) for each in sketches], float)
    labels = np.array(reprints, float)
    log_odds = np.zeros(len(pairs))
    for held_out in np.flatnonzero(doubtful):
        rest = doubtful & (np.arange(len(pairs)) != held_out)
        weights = _logistic(signals[rest], labels[rest])
        log_odds[held_out] = signals[held_out] @ weights[:-1] + weights[-1]
    weights = _logistic(signals[doubtful], labels[doubtful])
    return Fit(
        Signals(*weights[:-1].round(2).tolist()),
        round(LOG_ODDS_TO_MERGE - float(weights[-1]), 2),
        np.where(doubtful, log_odds > LOG_ODDS_TO_MERGE, np.array(plain, bool)).tolist(),
    )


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
