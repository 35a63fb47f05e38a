"""Chooses a site's pace: the one that would have foreseen its readers' latest moves best.

Each move is ranked from earlier events alone, at every pace at once. That is affordable in each
build because it is a sketch of `auto` in arrays: trending, and the recency, activity and proximity
of near pairs, without content.
"""

from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommend.blending import DIMINISHING_RETURNS
from recommend.pace import Pace
from recommend.settings import RecommendSettings
from recommend.traffic import Numbers, Traffic
from recommend.trending import ARTICLES_A_PERIOD, DAY, HOUR, periods_until, shares_of_a_reader

_CHOICES = {
    "half_life_hours": (0.5, 2, 6, 12, 24, 48, 96, 192),
    "trending_half_life_hours": (1 / 16, 1 / 4, 1, 4),
    "cf_evidence": (1, 2, 4, 8, 16, 64, 256),
}
_FEWEST_MOVES, _MOST_MOVES = 200, 2_000
_DAYS = 7
# A move earns half at this place. Hits alone would leave the choice to a few lucky moves.
_HALF_CREDIT_PLACE = 9

Scores = NDArray[np.floating[Any]]


def pace_of(traffic: Traffic, settings: RecommendSettings) -> Pace | None:
    """None if too few readers moved on to tell one pace from another."""
    moves = _sampled_moves(traffic)
    if len(moves) < _FEWEST_MOVES:
        return None
    choices = [
        (getattr(settings, name),) if name in settings.model_fields_set else values
        for name, values in _CHOICES.items()
    ]
    trial = _Trial(traffic, settings, choices)
    credit = sum(1 / (1 + (trial.places(move) / _HALF_CREDIT_PLACE) ** 4) for move in moves)
    return Pace(*[*product(*choices)][np.argmax(credit)])


def _sampled_moves(traffic: Traffic) -> list[int]:
    """From the last week, or longer on a quiet site. The earliest third only serves as the past."""
    moves = np.flatnonzero(traffic.sources >= 0)
    moves = moves[len(moves) // 3 :]
    if len(moves) <= _MOST_MOVES:
        return [*moves]
    recent = np.count_nonzero(traffic.times[moves] > traffic.times[-1] - _DAYS * DAY)
    first = len(moves) - max(int(recent), _MOST_MOVES)
    return [*moves[np.linspace(first, len(moves) - 1, _MOST_MOVES, dtype=int)]]


class _Trial:
    def __init__(
        self, traffic: Traffic, settings: RecommendSettings, choices: list[tuple[float, ...]]
    ) -> None:
        self._traffic, self._settings = traffic, settings
        half_lives, self._trending_hours, evidence = choices
        self._half_lives = np.array(half_lives)[:, None] * HOUR
        self._evidence = np.array(evidence, dtype=np.float32)[:, None]
        self._pairs = traffic.pairs(settings)
        self._busiest = lru_cache(maxsize=64)(self._busiest_between)

    def places(self, move: int) -> Scores:
        """The place at which each pace would have listed the story that was opened."""
        traffic = self._traffic
        known = int(np.searchsorted(traffic.times, traffic.times[move]))
        now = int(traffic.times[max(known - 1, 0)])
        hot, shares = self._trending(now, known)
        pairs = self._pairs.known(traffic.sources[move], known)
        decayed = pairs["weight"] * np.exp2((pairs["time"] - now) / self._half_lives)

        opened = traffic.stories[move]
        stories, columns = np.unique(np.hstack([hot, pairs["story"], opened]), return_inverse=True)
        unread = ~np.isin(stories, traffic.read_before(move), kind="table")
        trending = _summed(columns[: len(hot)], shares, len(stories)) * unread
        trending /= np.maximum(trending.sum(axis=1, keepdims=True), 1e-30)
        also_read = _summed(columns[len(hot) : -1], decayed, len(stories)) * unread
        scores = (
            also_read[:, None, None] ** DIMINISHING_RETURNS + trending[:, None] * self._evidence
        )
        own = scores[..., columns[-1], None]
        return np.where(own[..., 0] > 0, np.count_nonzero(scores >= own, axis=-1), np.inf)

    def _trending(self, now: int, known: int) -> tuple[Numbers, Scores]:
        """Each period's busiest stories, and what they got there at each half-life."""
        periods = periods_until(now)
        ranges = np.minimum(np.searchsorted(self._traffic.times, periods), known).tolist()
        stories, counts, sums = zip(*(self._busiest(*each) for each in ranges), strict=True)
        totals, evidence = dict(zip(periods, sums, strict=True)), self._settings.trending_evidence
        shares = [shares_of_a_reader(totals, hours, evidence) for hours in self._trending_hours]
        spread = np.repeat(shares, [*map(len, stories)], axis=1)
        return np.concatenate(stories), spread * np.concatenate(counts)

    def _busiest_between(self, first: int, end: int) -> tuple[Numbers, Numbers, int]:
        stories, counts = np.unique(self._traffic.stories[first:end], return_counts=True)
        best = np.argsort(-counts, kind="stable")[:ARTICLES_A_PERIOD]
        return stories[best], counts[best], int(counts[best].sum())


def _summed(columns: Numbers, rows: Scores, width: int) -> Scores:
    return np.array([np.bincount(columns, row, width) for row in rows], dtype=np.float32)
