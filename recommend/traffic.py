"""A site's latest visits as arrays, for choosing its pace. Readers and stories count from 0."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recommend.runners import EVENT_COLUMNS, quiet_duckdb
from recommend.settings import RecommendSettings
from recommend.trending import DAY

Numbers = NDArray[np.int64]

_DAYS, _EVENTS = 90, 200_000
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
            limits = {"since": now - _DAYS * DAY, "events": _EVENTS}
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
