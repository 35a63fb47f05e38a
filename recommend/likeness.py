"""Whether two articles are related by what they say, and how closely.

The constants were chosen on half of the affairs in `benchmarks/recommend/affairs.py`.
"""

import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from corpus.text.folding import fold
from corpus.text.showing import shown_headline
from recommend.sources import NEVER, Candidate, Card
from recommend.trending import DAY

LEAST_LIKENESS = 0.2

# Articles this far apart have lost half of what time can take from their likeness.
_NEAR = 30 * DAY
_KEPT_FOREVER = 0.5  # A verdict may come years after the crime.
_IN_THE_HEADLINE = 2
_FOR_A_LONE_WORD = 0.5
_AFTER_A_LABEL = re.compile(r"[|丨]|(?<=[一-鿿])-")


class _Telling(NamedTuple):
    shares: Mapping[str, float]
    """Each keyword's share of the weight."""
    headlined: frozenset[str]


def alike(source: Card, cards: Iterable[Card]) -> list[Candidate]:
    """Those that are related to the source, each scored by its likeness, from 0 to 1."""
    ours = _telling(source)
    scored = ((card, _overlap(ours, _telling(card)) * _nearness(source, card)) for card in cards)
    return [
        Candidate(card.id, card.story, likeness, "keywords")
        for card, likeness in scored
        if likeness >= LEAST_LIKENESS
    ]


def time_around(source: Card) -> range:
    """Where to look first, lest years of articles in the same words crowd out those of its time."""
    if source.published is None:
        return NEVER
    return range(source.published - _NEAR, source.published + _NEAR)


def _telling(card: Card) -> _Telling:
    """The name of an outlet or a column is in many articles, whatever they report."""
    outlet = fold(card.outlet)
    headline = max(_AFTER_A_LABEL.split(fold(shown_headline(card.title))), key=len)
    words = [word for word in card.keywords if word not in outlet]
    # A post has no headline to vouch for its words, so all of them count as if it did.
    headlined = frozenset(word for word in words if word in headline or not headline)
    weights = {
        word: card.keywords[word] * (_IN_THE_HEADLINE if word in headlined else 1) for word in words
    }
    total = sum(weights.values())
    return _Telling({word: weight / total for word, weight in weights.items()}, headlined)


def _overlap(one: _Telling, other: _Telling) -> float:
    shared = one.shares.keys() & other.shares.keys()
    # Words that neither headline has are often a copyright notice, or the terms of any trial.
    if shared.isdisjoint(one.headlined | other.headlined):
        return 0.0
    ours, theirs = (math.fsum(each.shares[word] for word in shared) for each in (one, other))
    return math.sqrt(ours * theirs) * (_FOR_A_LONE_WORD if len(shared) == 1 else 1)


def _nearness(one: Card, other: Card) -> float:
    apart = _NEAR
    if one.published is not None and other.published is not None:
        apart = abs(one.published - other.published)
    return _KEPT_FOREVER + (1 - _KEPT_FOREVER) * _NEAR / (_NEAR + apart)
