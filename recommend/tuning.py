"""Chooses a site's pace: the one that would have foreseen its readers' latest moves best.

Each move is ranked from earlier events alone, at every pace at once. That is affordable in each
build because it is a sketch of `auto` in arrays: trending, and the recency, activity and proximity
of near pairs, without content.

In those arrays, readers and stories count from 0.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommend.blending import DIMINISHING_RETURNS
from recommend.runners import EVENT_COLUMNS, quiet_duckdb
from recommend.settings import Pace, RecommendSettings
from recommend.trending import ARTICLES_A_PERIOD, DAY, HOUR, periods_until, shares_of_a_reader

Numbers = NDArray[np.int64]

_DAYS_KEPT, _EVENTS = 90, 200_000
_CROWD_DAYS = 30
_NEAR_STEPS, _PAIRS_A_STORY = 3, 1_000
_VISITS = """
    WITH latest AS (
        SELECT DISTINCT moment, reader, story FROM events WHERE moment > $since
        ORDER BY moment DESC, reader, story LIMIT $events
    ),
    numbered AS (
        SELECT moment, dense_rank() OVER (ORDER BY reader) - 1 AS reader,
            dense_rank() OVER (ORDER BY story) - 1 AS story
        FROM latest
    )
    SELECT moment, reader, story,
        lag(story, 1, -1) OVER (PARTITION BY reader ORDER BY moment, story) AS source
    FROM numbered
    QUALIFY moment = min(moment) OVER (PARTITION BY reader, story)
    ORDER BY moment, reader, story
"""


@dataclass(frozen=True)
class Pairs:
    keys: Numbers
    """Ascending: the story that a pair starts from, then the visit that completed it."""
    rows: NDArray[np.void]
    """The other `story`, the `time` at which it was read, and a `weight`."""
    visits: int

    def known(self, story: int, visits: int) -> NDArray[np.void]:
        """The story's latest pairs among the first so many visits."""
        first, end = np.searchsorted(self.keys, [story * self.visits, story * self.visits + visits])
        return self.rows[max(first, end - _PAIRS_A_STORY) : end]


@dataclass(frozen=True)
class Traffic:
    """Each reader's first visit to each story, in time order."""

    times: Numbers
    readers: Numbers
    stories: Numbers
    sources: Numbers
    """The story that the reader came from, or -1."""

    @classmethod
    def from_file(cls, path: Path, now: int) -> "Traffic":
        with quiet_duckdb() as database:
            database.read_csv(path, header=False, columns=EVENT_COLUMNS).create_view("events")
            limits = {"since": now - _DAYS_KEPT * DAY, "events": _EVENTS}
            return cls(*map(np.asarray, database.execute(_VISITS, limits).fetchnumpy().values()))

    @property
    def recent_readers(self) -> int:
        return len(np.unique(self.readers[self.times > self.times[-1] - _CROWD_DAYS * DAY]))

    def read_before(self, visit: int) -> Numbers:
        order, places, steps = self._by_reader
        return self.stories[order[places[visit] - steps[visit] : places[visit]]]

    def pairs(self, settings: RecommendSettings) -> Pairs:
        order, places, steps = self._by_reader
        activity = 1 / (
            np.log(steps + 2) / np.log(settings.activity_base) + settings.activity_offset
        )
        parts = []
        for apart in range(1, _NEAR_STEPS + 1):
            later = np.flatnonzero(steps >= apart)
            earlier, weight = order[places[later] - apart], activity[later] / apart**2
            parts.append((earlier, later, later, weight))
            parts.append((later, earlier, later, weight * settings.backward_share))
        here, there, completed, weights = map(np.concatenate, zip(*parts, strict=True))
        keys = self.stories[here] * len(self.times) + completed
        rows = np.empty(len(keys), [("story", np.int64), ("time", np.int64), ("weight", float)])
        rows["story"] = self.stories[there]
        rows["time"] = self.times[there]
        rows["weight"] = weights
        by_key = np.argsort(keys, kind="stable")
        return Pairs(keys[by_key], rows[by_key], len(self.times))

    @cached_property
    def _by_reader(self) -> tuple[Numbers, Numbers, Numbers]:
        """The visits in order of reader, each one's place in that, and its step in their list."""
        order = np.argsort(self.readers, kind="stable")
        places = np.argsort(order)
        return order, places, places - np.searchsorted(self.readers[order], self.readers)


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
