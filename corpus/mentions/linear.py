"""The linear part of the model: hashed characters and words, by where they stand to the name."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.mentions.reading import CLAUSE, SENTENCE, Indexes, Numbers, Reading
from corpus.mentions.values import RISKS, ROLES
from corpus.text.points import distinct
from corpus.tone import TONES

ROLE = slice(0, len(ROLES))
TONE = slice(ROLE.stop, ROLE.stop + len(TONES))
RISK = slice(TONE.stop, TONE.stop + len(RISKS))
HEADS = (ROLE, TONE, RISK)
SCORES = RISK.stop
"""A mention has a score for each role, tone and risk, in one vector."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SIGN_VALUE = 0.25
_NEIGHBOUR_VALUE = 0.12


class Features(NamedTuple):
    """A sparse vector. A key may occur more than once."""

    keys: NDArray[np.uint32]
    values: Numbers


@dataclass(frozen=True, eq=False)
class Linear:
    keys: NDArray[np.uint32]
    """In order."""
    weights: Numbers
    """A row of scores for each key."""

    def scores(self, features: Features) -> Numbers:
        rows, is_known = rows_of(features.keys, self.keys)
        scores: Numbers = features.values[is_known] @ self.weights[rows[is_known]]
        return scores

    def strongest(self, most: int) -> "Linear":
        kept = np.sort(np.argsort(-abs(self.weights).max(axis=1), kind="stable")[:most])
        return Linear(self.keys[kept], self.weights[kept])


def rows_of(
    keys: NDArray[np.uint32], known: NDArray[np.uint32]
) -> tuple[Indexes, NDArray[np.bool_]]:
    """Where each key is among the `known`, which are in order, and whether it is there at all."""
    if not len(known):
        return np.zeros(len(keys), dtype=np.int64), np.zeros(len(keys), dtype=bool)
    rows = np.minimum(known.searchsorted(keys), len(known) - 1)
    return rows, known[rows] == keys


def features_of(reading: Reading) -> Features:
    signs = Features(hashed(np.arange(len(reading.signs)), 0), _SIGN_VALUE * reading.signs)
    return together(signs, wording_of(reading), neighbours_of(reading))


def wording_of(reading: Reading, chosen: NDArray[np.bool_] | None = None) -> Features:
    """The characters and pairs of each zone, or of the `chosen` words in it."""
    own, in_title = reading.closeness == CLAUSE, reading.passage == 0
    zones = (
        (np.ones_like(own), 1.0),
        (reading.closeness <= SENTENCE, 1.0),
        (own & (reading.distance <= 0), 0.5),
        (own & (reading.distance >= 0), 0.7),
        (in_title & (reading.closeness <= SENTENCE), 0.6),
    )
    points = reading.characters.astype(np.int64)
    pairs = points[:-1] << 21 | points[1:]
    vectors = []
    for number, (words, length) in enumerate(zones, start=1):
        held = (words if chosen is None else words & chosen).repeat(reading.lengths)
        grams = np.concatenate((points[held], pairs[held[:-1] & held[1:]]))
        keys = distinct(hashed(grams, number))
        vectors.append(Features(keys, np.full(len(keys), length / (len(keys) + 20) ** 0.5, "f")))
    return together(*vectors)


def neighbours_of(reading: Reading) -> Features:
    """The words, their tags and the characters that stand next to the name."""
    near = np.flatnonzero(abs(reading.distance) <= 2)
    side = reading.distance[near] + 2
    ends = np.cumsum(reading.lengths)[near]
    facing = reading.characters[np.where(side < 2, ends - 1, ends - reading.lengths[near])]
    kinds = (reading.words[near], reading.tags[near], facing.astype(np.int64))
    keys = np.concatenate([hashed(each * 5 + side, 8 + at) for at, each in enumerate(kinds)])
    names = np.count_nonzero(side == 2)
    return Features(keys, np.full(len(keys), _NEIGHBOUR_VALUE / names**0.75, "f"))


def together(*vectors: Features) -> Features:
    return Features(*map(np.concatenate, zip(*vectors, strict=True)))


def hashed(values: NDArray[np.integer], salt: int) -> NDArray[np.uint32]:
    mixed = (values.astype(np.uint64) ^ np.uint64(salt << 44 & 2**64 - 1)) * _GOLDEN_RATIO
    return np.asarray((mixed ^ mixed >> 29) * _GOLDEN_RATIO >> 32, dtype=np.uint32)


def chances_of(scores: Numbers) -> Numbers:
    """A softmax over the roles, one over the tones and one over the risks."""
    chances = np.empty_like(scores)
    for head in HEADS:
        odds = np.exp(scores[..., head] - scores[..., head].max(axis=-1, keepdims=True))
        chances[..., head] = odds / odds.sum(axis=-1, keepdims=True)
    return chances
