"""Fitting a classifier to labelled articles, with NumPy alone and the same result each time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpus.article import Article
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
