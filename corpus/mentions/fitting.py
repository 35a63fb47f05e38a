"""Fitting linear weights to labelled mentions, with the same result each time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from corpus.mentions.linear import (
    HEADS,
    RISK,
    ROLE,
    SCORES,
    TONE,
    Features,
    Linear,
    rows_of,
    together,
)
from corpus.mentions.reading import Numbers
from corpus.mentions.values import RISKS, ROLES, Risk, Role
from corpus.tone import TONES, Tone


def target_of(role: Role | None, tone: Tone | None, risk: Risk | None) -> Numbers:
    """The chances that the labels call for. A head without a label is zero, and teaches nothing."""
    target = np.zeros(SCORES, dtype=np.float32)
    if role:
        target[ROLE.start + ROLES.index(role)] = 1
    if tone and role != "other":
        target[TONE.start + TONES.index(tone)] = 1
    if risk:
        target[RISK.start + RISKS.index(risk)] = 1
    return target


def fitted(
    rows: Sequence[Features],
    targets: Numbers,
    keys: NDArray[np.uint32],
    cost: float,
    start: Numbers | None = None,
    steps: int = 50,
) -> Linear:
    """Logistic regression on those `keys`, whose scores add to each row's `start`.

    A target that is scaled counts so much more or less.
    """
    # SciPy is slow to import, and judging has no need of it.
    from scipy.optimize import minimize
    from scipy.sparse import csr_array
    from scipy.special import log_softmax

    features = together(*rows)
    columns, is_known = rows_of(features.keys, keys)
    owners = np.arange(len(rows)).repeat([len(row.keys) for row in rows])
    entries = features.values[is_known], (owners[is_known], columns[is_known])
    matrix = csr_array(entries, shape=(len(rows), len(keys)))
    weights = np.zeros((len(keys), SCORES), dtype=np.float32)

    def fit(head: slice) -> None:
        taught = np.flatnonzero(targets[:, head].any(axis=1))
        used = np.flatnonzero(np.bincount(matrix[taught].indices, minlength=len(keys)))
        if not len(used):
            return
        some, wanted = matrix[taught][:, used], targets[taught, head]
        offsets = 0 if start is None else start[taught, head]
        # Common features are scaled down for the search alone, which then needs far fewer steps.
        scale = (1 + cost / 20 * some.power(2).sum(axis=0))[:, None] ** -0.5

        def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            tried = (flat.reshape(len(used), -1) * scale).astype(np.float32)
            logs = log_softmax(some @ tried + offsets, axis=1)
            errors = np.exp(logs) * wanted.sum(axis=1, keepdims=True) - wanted
            value = (tried**2).sum(dtype=float) / 2 - cost * (wanted * logs).sum(dtype=float)
            return value, ((tried + cost * (some.T @ errors)) * scale).ravel().astype(float)

        zeros = np.zeros(len(used) * wanted.shape[1])
        options = {"maxiter": steps, "maxcor": 5}
        best = minimize(loss, zeros, jac=True, method="L-BFGS-B", options=options).x
        weights[used, head] = best.reshape(len(used), -1) * scale

    for head in HEADS:
        fit(head)
    return Linear(keys, weights)
