"""Telling boilerplate from a passage that is much quoted, by the stories that carry it.

A disclaimer and a ministry's statement may each be in a hundred stories. But the statement is about
what their headlines are about. Failing that, they are about one affair, and it is not always their
first or last words.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from corpus.text.folding import fold
from corpus.text.showing import shown_headline
from corpus.tracing.alignment import Alignment, Chain
from corpus.tracing.prose import LEFT_OUT, Mask, Prose

MANY_STORIES = 10

_MOST = 0.7
_KEYWORDS_OF_ONE_AFFAIR = 1.5
"""What two of its stories have in common, on average."""
_HEAD_UNITS = 30
_FOOT_UNITS = 150


@dataclass(frozen=True, eq=False)
class Carrier:
    """A story that has passages of the traced text."""

    alignment: Alignment
    title: str
    keywords: Collection[str]

    @cached_property
    def topic(self) -> list[str]:
        """Its keywords, apart from those that only the shared passages gave it."""
        that = self.alignment.that
        rest = self._headline + that.without(self.alignment.in_that).units
        return [word for word in self.keywords if word in rest]

    def is_about(self, chain: Chain) -> bool:
        if not self._headline:
            return self.alignment.share_of_that >= 0.5
        passage = self.alignment.that.units[chain[0].there : chain[-1].there + chain[-1].length]
        return any(word in self._headline and word in passage for word in self.keywords)

    def is_at_an_end(self, chain: Chain) -> bool:
        units = self.alignment.that.units
        before, after = units[: chain[0].there], units[chain[-1].there + chain[-1].length :]
        return len(before.strip(LEFT_OUT)) < _HEAD_UNITS or len(after.strip(LEFT_OUT)) < _FOOT_UNITS

    @cached_property
    def _headline(self) -> str:
        return fold(shown_headline(self.title))


def boilerplate_in(this: Prose, carriers: Sequence[Carrier]) -> Mask:
    """The units of the traced text that many unrelated stories carry."""
    carried, foreign, at_an_end = np.zeros((3, len(carriers), len(this.units)), dtype=bool)
    for row, carrier in enumerate(carriers):
        for chain in carrier.alignment.chains:
            place = row, slice(chain[0].here, chain[-1].here + chain[-1].length)
            carried[place] = True
            foreign[place] = not carrier.is_about(chain)
            at_an_end[place] = carrier.is_at_an_end(chain)
    stories = carried.sum(axis=0)
    suspect = (stories >= MANY_STORIES) & (foreign.sum(axis=0) >= _MOST * stories)
    found: Mask = suspect & (at_an_end.sum(axis=0) >= _MOST * stories)
    unrelated: dict[bytes, bool] = {}
    for unit in np.flatnonzero(suspect & ~found):
        if (crowd := carried[:, unit].tobytes()) not in unrelated:
            own = list(compress(carriers, carried[:, unit]))
            unrelated[crowd] = _keywords_in_common(own) < _KEYWORDS_OF_ONE_AFFAIR
        found[unit] = unrelated[crowd]
    return found


def _keywords_in_common(carriers: Sequence[Carrier]) -> float:
    counts = Counter(word for each in carriers for word in each.topic).values()
    return sum(count * (count - 1) for count in counts) / (len(carriers) * (len(carriers) - 1))
