"""Texts as sparse rows of weighted words, of length 1, and groups of those."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Numbers = NDArray[np.float32]
Places = NDArray[np.intp]


def vectors_of(
    counts: Sequence[Counter[str]], columns: dict[str, int], weights: Numbers
) -> sparse.csr_array:
    held = np.fromiter(map(columns.__getitem__, chain.from_iterable(counts)), np.int32)
    times = np.fromiter(chain.from_iterable(each.values() for each in counts), np.float32)
    starts = np.cumsum([0, *map(len, counts)], dtype=np.int32)
    cells = ((1 + np.log(times)) * weights[held]).astype(np.float32)
    return unit(sparse.csr_array((cells, held, starts), shape=(len(counts), len(columns))))


def unit(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def pooled(groups: Places, vectors: sparse.csr_array) -> sparse.csr_array:
    ones = np.ones(len(groups), dtype=np.float32)
    return unit(sparse.csr_array((ones, (groups, np.arange(len(groups))))) @ vectors)


def members_of(groups: Places) -> list[Places]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def fit_of(vectors: sparse.csr_array, centres: sparse.csr_array, topics: Places) -> Numbers:
    """Each story's product with its topic. Whole rows would copy a large topic for each story."""
    cells = vectors.tocoo()
    centres.sort_indices()
    shared = cells.data * centres[topics[cells.row], cells.col] if cells.nnz else None
    return np.bincount(cells.row, shared, len(topics)).astype(np.float32)
