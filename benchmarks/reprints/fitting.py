"""Writes the reprint model's weights: `python -m benchmarks.reprints.fitting DATA`.

It learns from the pairs that no plain case settles, and never from those that were set aside.
"""

from collections import defaultdict
from operator import attrgetter
from pathlib import Path
from typing import get_args

import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks.reprints.labels import labelled
from corpus.reprints import plain_verdict
from corpus.reprints.signals import Signals, signals_of
from corpus.reprints.sketch import sketch_of
from corpus.reprints.weighing import WEIGHTS_FILE, Genre, genre_of

# Hiding news is worse than showing a copy, so even odds are not enough.
_LOG_ODDS_TO_FOLD = 0.3
# The added pairs crowd the boundary, and were labelled from abridged texts.
_GIVEN_WEIGHT, _ADDED_WEIGHT = 2, 1
_RIDGE = 2

Vector = NDArray[np.float64]


def main(data: Path) -> None:
    rows = defaultdict(list)
    for genre in get_args(Genre):
        known = labelled(data, genre, unseen=False)
        for pairs, weight in ((known.given, _GIVEN_WEIGHT), (known.added, _ADDED_WEIGHT)):
            for pair in pairs:
                sketches = (sketch_of(known.articles[each]) for each in (pair.a, pair.b))
                both = sorted(sketches, key=attrgetter("order"))
                if plain_verdict(*both) is None:
                    row = (pair.label == "reprint", weight, *signals_of(*both))
                    rows[genre_of(*both)].append(row)
    lines = ["# Written by `python -m benchmarks.reprints.fitting`, from model-labelled pairs."]
    for genre, table in rows.items():
        columns = np.array(table, float)
        weights, intercept = _logistic(columns[:, 2:], columns[:, 0], columns[:, 1])
        lines += ["", f"[{genre}]", f"threshold = {_LOG_ODDS_TO_FOLD - intercept:.3f}"]
        lines += map("{} = {:z.3f}".format, Signals._fields, weights)
        print(f"Fitted to {len(table):,} pairs of {genre}.")
    WEIGHTS_FILE.write_text("\n".join(lines) + "\n", "utf-8")


def _logistic(signals: Vector, labels: Vector, counts: Vector) -> tuple[Vector, float]:
    """The weights and the intercept of a ridge logistic regression, by Newton's method."""
    mean, spread = signals.mean(axis=0), signals.std(axis=0) + 0.01
    scaled = np.column_stack(((signals - mean) / spread, np.ones(len(labels))))
    weights = np.zeros(scaled.shape[1])
    for _ in range(10):
        chances = 1 / (1 + np.exp(-scaled @ weights))
        slope = scaled.T @ ((chances - labels) * counts) + _RIDGE * weights
        curvature = (scaled.T * chances * (1 - chances) * counts) @ scaled
        weights -= np.linalg.solve(curvature + _RIDGE * np.eye(len(weights)), slope)
    unscaled = weights[:-1] / spread
    return unscaled, float(weights[-1] - unscaled @ mean)


if __name__ == "__main__":
    typer.run(main)
