"""The other part of the model: small convolutional networks over a reading's words.

They start from word vectors, so they also understand words that no labelled mention holds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.mentions.cues import KINDS
from corpus.mentions.linear import rows_of
from corpus.mentions.reading import BEYOND, SENTENCE, TAGS, Indexes, Numbers, Reading

STRIDES = (1, 2)
"""Each layer reads a word with the two that stand so far to its left and right."""
VECTOR_UNIT = 1 / 8
USES = 4
"""A word's vector ends with how it is used: like a firm, a speaker, a place or a plain word."""

# OpenBLAS hands a larger product to threads, which on busy cores takes many times as long.
_WORDS_AT_ONCE = 20
_DISTANCES = np.array([-20, -12, -7, -4, -2, -1, 0, 1, 2, 3, 5, 8, 13, 21, 99])
_MARK_SIZES = (TAGS, KINDS + 1, len(_DISTANCES) + 1, 2 * (BEYOND + 1))
_MARK_STARTS = np.cumsum((0, *_MARK_SIZES[:-1]))
MARKS = sum(_MARK_SIZES)


@dataclass(frozen=True, eq=False)
class Vectors:
    keys: NDArray[np.uint32]
    """In order."""
    rows: NDArray[np.int8]

    def of(self, keys: NDArray[np.integer]) -> Numbers:
        """Zero for an unknown key."""
        rows, is_known = rows_of(keys.astype(np.uint32), self.keys)
        vectors = self.rows[rows].astype(np.float32)
        vectors[~is_known] = 0
        return vectors * VECTOR_UNIT


class Inputs(NamedTuple):
    vectors: Numbers
    """A row for each word: its own vector, and the mean of its characters'."""
    marks: Indexes
    """A row for each word: its tag, its cue, its distance from the name and its closeness."""
    zones: NDArray[np.bool_]
    """A row for each word: whether it is the name, and whether it shares a sentence with it."""
    signs: Numbers


def inputs_of(reading: Reading, words: Vectors, characters: Vectors) -> Inputs:
    # Of the name's own vector only its uses are seen, which say nothing of its repute.
    uses = words.of(reading.spellings.ravel())[:, -USES:].reshape(-1, 2 * USES)
    starts = np.cumsum(reading.lengths) - reading.lengths
    spelling = np.add.reduceat(characters.of(reading.characters), starts)
    spelling /= np.sqrt(reading.lengths, dtype=np.float32)[:, None]
    distance = _DISTANCES.searchsorted(reading.distance, side="right")
    marks = (reading.tags, reading.cues, distance, 2 * reading.closeness + (reading.passage == 0))
    return Inputs(
        np.hstack((words.of(reading.words), spelling)),
        np.column_stack(marks) + _MARK_STARTS,
        np.column_stack((reading.distance == 0, reading.closeness <= SENTENCE)),
        np.concatenate((reading.signs, uses.mean(axis=0), uses.max(axis=0))),
    )


@dataclass(frozen=True, eq=False)
class Network:
    """The last row of each matrix but `marks` is its bias. `benchmarks/` has its twin, to train."""

    entry: Numbers
    marks: Numbers
    layers: Numbers
    attention: Numbers
    hidden: Numbers
    exit: Numbers

    def scores(self, inputs: Inputs) -> Numbers:
        states = _through(self.entry, inputs.vectors) + self.marks[inputs.marks].sum(axis=1)
        for layer, stride in zip(self.layers, STRIDES, strict=True):
            beside = np.zeros((len(states), 3, states.shape[1]), dtype=np.float32)
            beside[stride:, 0], beside[:, 1] = states[:-stride], states
            beside[:-stride, 2] = states[stride:]
            states += np.maximum(_through(layer, beside.reshape(len(states), -1)), 0)
        heed = _through(self.attention, states)
        heed = np.exp(heed - heed.max(axis=0))
        summary = (
            *(states[zone].max(axis=0) for zone in inputs.zones.T),
            *(heed / heed.sum(axis=0)).T @ states,
            inputs.signs,
        )
        return _through(self.exit, np.maximum(_through(self.hidden, np.concatenate(summary)), 0))


def _through(matrix: Numbers, values: Numbers) -> Numbers:
    if values.ndim == 2 and len(values) > _WORDS_AT_ONCE:
        starts = range(0, len(values), _WORDS_AT_ONCE)
        product = np.concatenate([values[at : at + _WORDS_AT_ONCE] @ matrix[:-1] for at in starts])
    else:
        product = values @ matrix[:-1]
    result: Numbers = product + matrix[-1]
    return result
