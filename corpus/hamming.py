"""Simhashes that lie within a number of bits of each other."""

from functools import cache

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

from corpus.fingerprints import SEGMENT_BITS, SEGMENTS

Simhashes = NDArray[np.uint64]

_BLOCK_CELLS = 2**16
"""Comparisons made at once: few enough to stay in the processor's cache."""


def packed(hexadecimals: list[str]) -> Simhashes:
    return np.frombuffer(bytes.fromhex("".join(hexadecimals)), dtype=">u8").astype(np.uint64)


def probe_terms(simhashes: Simhashes, distance: int) -> NDArray[np.int64]:
    """Segment terms, at least one of which is held by every simhash within the distance.

    Each segment gets a radius, such that exceeding all of them would take more bits than the
    distance allows: 2, 2, 1 and 1 for a distance of 9.
    """
    terms = []
    for place in range(SEGMENTS):
        segments = (simhashes >> place * SEGMENT_BITS).astype(np.uint16)
        nearby = np.unique(segments)[:, None] ^ _flips((distance - place) // SEGMENTS)
        terms.append(np.unique(nearby).astype(np.int64) | place << SEGMENT_BITS)
    return np.concatenate(terms)


def near_any(simhashes: Simhashes, others: Simhashes, distance: int) -> NDArray[np.bool_]:
    """For each simhash, whether one of the others is within the distance."""
    nearest = np.full(len(simhashes), 255, dtype=np.uint8)
    step = max(1, _BLOCK_CELLS // max(1, len(simhashes)))
    for some in sliced(others, step):
        distances = np.bitwise_count(some[:, None] ^ simhashes)
        np.minimum(nearest, distances.min(axis=0), out=nearest)
    return nearest <= distance


def greedy_keepers(ranked: Simhashes, distance: int) -> NDArray[np.intp]:
    """Go down the ranking, and keep each simhash unless it is near one already kept.

    Gives each simhash the index of the first kept one within the distance: its own, if it is kept.
    """
    keepers = np.full(len(ranked), -1, dtype=np.intp)
    for index in range(len(ranked)):
        if keepers[index] < 0:
            near = (
                index + (np.bitwise_count(ranked[index:] ^ ranked[index]) <= distance).nonzero()[0]
            )
            keepers[near[keepers[near] < 0]] = index
    return keepers


@cache
def _flips(radius: int) -> NDArray[np.uint16]:
    masks = np.arange(1 << SEGMENT_BITS, dtype=np.uint16)
    return masks[np.bitwise_count(masks).astype(int) <= radius]
