"""Finding shared passages: begin at a seed, and grow it both ways across small changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corpus.tracing.prose import LEFT_OUT, SEED_UNITS, Mask, Prose

LEAST_PASSAGE_UNITS = 15
# Two reports of one fact share many short runs, so reworded text takes more to count as copied.
LEAST_VERBATIM_UNITS = 30
LEAST_REWORDED_CHARS = 80
LEAST_SHARE = 0.5

_VERBATIM_RUN = 10
_LONGEST_CHANGE = 12
_RESUMING_UNITS = 2
_COST_OF_A_CHANGED_UNIT = 0.6
_MOST_LOSS = 10
# Bounds the work on a text that repeats itself.
_PLACES_OF_A_SEED = 8


class Run(NamedTuple):
    """Units that are the same in both texts."""

    here: int
    there: int
    length: int


Chain = Sequence[Run]
"""One passage: runs in the same order in both texts, with little between them."""


@dataclass(frozen=True, eq=False)
class Alignment:
    this: Prose
    that: Prose
    chains: Sequence[Chain]
    """In the order of `this`."""

    @cached_property
    def in_this(self) -> Mask:
        runs = (run for chain in self.chains for run in chain)
        return _covered(self.this, ((run.here, run.length) for run in runs))

    @cached_property
    def in_that(self) -> Mask:
        runs = (run for chain in self.chains for run in chain)
        return _covered(self.that, ((run.there, run.length) for run in runs))

    @cached_property
    def shared(self) -> int:
        """Characters of `this`."""
        return int(self.this.weights[self.in_this].sum())

    @property
    def share_of_this(self) -> float:
        return self.shared / (self.this.characters or 1)

    @property
    def share_of_that(self) -> float:
        return int(self.that.weights[self.in_that].sum()) / (self.that.characters or 1)

    @property
    def is_enough(self) -> bool:
        """For the other text to be listed."""
        runs = {run.here: run.length for chain in self.chains for run in chain}
        return bool(runs) and (
            sum(each for each in runs.values() if each >= _VERBATIM_RUN) >= LEAST_VERBATIM_UNITS
            or self.shared >= LEAST_REWORDED_CHARS
            or max(self.share_of_this, self.share_of_that) >= LEAST_SHARE
        )


def aligned(this: Prose, that: Prose) -> Alignment:
    """Passages may come in any order. Each part of `that` is in one at most."""
    chains: list[Chain] = []
    taken = 0
    tried: set[tuple[int, int]] = set()
    for there in this.likely_seeds_in(that):
        if there < taken:
            continue
        places = this.seeds.get(that.units[there : there + SEED_UNITS], ())[:_PLACES_OF_A_SEED]
        # The next seed of a run that led nowhere would lead nowhere too.
        fresh = [here for here in places if (here - 1, there - 1) not in tried]
        best = max((_grown(this, that, h, there, taken) for h in fresh), key=_length, default=())
        if _length(best) >= LEAST_PASSAGE_UNITS:
            chains.append(best)
            taken = best[-1].there + best[-1].length
        else:
            tried = {(here, there) for here in places}
    return Alignment(this, that, sorted(chains, key=lambda chain: chain[0]))


def _grown(this: Prose, that: Prose, here: int, there: int, taken: int) -> Chain:
    ours, theirs = len(this.units), len(that.units)
    before = _onward(this.backwards, that.backwards, ours - here, theirs - there, theirs - taken)
    turned = [Run(ours - h - length, theirs - t - length, length) for h, t, length in before]
    after = _onward(this.units, that.units, here, there, theirs)
    seed = Run(turned[0].here, turned[0].there, turned[0].length + after[0].length)
    return [*turned[:0:-1], seed, *after[1:]]


def _onward(ours: str, theirs: str, here: int, there: int, end: int) -> list[Run]:
    """The runs from these places on, as far as they outweigh the changes between them."""
    runs: list[Run] = []
    score, best, kept = 0.0, 0.0, 1
    while score > best - _MOST_LOSS:
        length, room = 0, min(len(ours) - here, end - there)
        while length < room and LEFT_OUT != ours[here + length] == theirs[there + length]:
            length += 1
        runs.append(Run(here, there, length))
        if (score := score + length) > best:
            best, kept = score, len(runs)
        if not (skips := _change(ours, theirs, here + length, there + length, end)):
            break
        here, there = here + length + skips[0], there + length + skips[1]
        score -= 1 + _COST_OF_A_CHANGED_UNIT * max(skips)
    return runs[:kept]


def _change(ours: str, theirs: str, here: int, there: int, end: int) -> tuple[int, int] | None:
    """The fewest units to skip in each text, for the two to agree again."""
    reach = _LONGEST_CHANGE + _RESUMING_UNITS
    ours = ours[here : here + reach].partition(LEFT_OUT)[0]
    theirs = theirs[there : min(there + reach, end)]
    ways = [
        (skip, theirs.index(piece))
        for skip in range(len(ours) - _RESUMING_UNITS + 1)
        if (piece := ours[skip : skip + _RESUMING_UNITS]) in theirs
    ]
    return min(ways, key=max) if ways else None


def _length(chain: Chain) -> int:
    return sum(run.length for run in chain)


def _covered(prose: Prose, stretches: Iterable[tuple[int, int]]) -> Mask:
    mask = np.zeros(len(prose.units), dtype=bool)
    for start, length in stretches:
        mask[start : start + length] = True
    return mask
