"""A small pool of points in time on the articles, shared by every process.

All searches between two writes share one snapshot, so abandoned searches cost nothing. The pool is
bounded because engines limit open points in time, and cursors carry a short handle into it because
an engine's own id can be longer than a cursor may be.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import TypeVar

from engine.clock import WriteClock
from engine.connection import Json
from engine.dictionary import named_words
from engine.errors import EngineUnavailable, SnapshotLost
from engine.formats import IndexFormat, Part
from engine.state import SharedValue
from engine.store import Store
from engine.upgrade import UpgradePending, pending_upgrade
from phrases import say

HANDLE_BYTES = 8
# An OpenSearch node allows 300 open shard contexts; the rest are left to other users.
MAX_SHARD_CONTEXTS = 120
_MIN_SNAPSHOTS = 4
# A snapshot that someone is paging through is kept this much longer than an idle one.
_WALKER_PRIORITY = 600.0
_ATTEMPTS = 4

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Entry:
    handle: str
    engine_id: str
    turn: int
    dictionary: str
    shards: int
    wanted_until: float = field(compare=False)
    format: int = 1
    last_ended: int = 0


@dataclass(frozen=True)
class Snapshot:
    """The articles as they stood after one write turn."""

    _store: Store
    _entry: _Entry

    @property
    def handle(self) -> str:
        return self._entry.handle

    @property
    def store(self) -> Store:
        return self._store

    @property
    def format(self) -> IndexFormat:
        return IndexFormat(self._entry.format)

    @property
    def turn(self) -> int:
        return self._entry.turn

    @property
    def last_ended(self) -> int:
        """`turn`, or a later one that was killed or failed. What that one did is in here too."""
        return max(self._entry.turn, self._entry.last_ended)

    @property
    def shards(self) -> int:
        return self._entry.shards

    @property
    def user_words(self) -> tuple[str, ...]:
        return named_words(self._store, self._entry.dictionary)

    def require(self, part: Part, feature: str) -> None:
        """Raise, with the upgrade's progress, rather than answer from some of the articles."""
        if not self.format.has(part):
            raise UpgradePending(feature, pending_upgrade(self._store))

    @property
    def bm25_scale(self) -> float:
        return self._store.engine.bm25_scale

    def search(self, body: Json) -> Json:
        return self._store.engine.search_snapshot(self._entry.engine_id, body)


class SnapshotPool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._clock = WriteClock(store)
        self._shared = SharedValue(store, "snapshots")
        self._known: list[_Entry] = []
        self._opening = threading.Lock()

    def read_latest(self, read: Callable[[Snapshot], Result]) -> Result:
        """Call `read` with a snapshot that holds every acknowledged write."""
        for _ in range(_ATTEMPTS):
            entry = self._latest()
            try:
                return read(Snapshot(self._store, entry))
            except SnapshotLost:
                self._discard(entry)
        # The caller had no view of its own that could expire, so this is the engine's trouble.
        raise EngineUnavailable(say("engine_error.view_lost"))

    def find(self, handle: str) -> Snapshot:
        """The snapshot that a walk began on."""
        entry = self._first(lambda each: each.handle == handle)
        if entry is None:
            raise SnapshotLost
        if entry.wanted_until < time.time() + _WALKER_PRIORITY / 2:
            wanted = replace(entry, wanted_until=time.time() + _WALKER_PRIORITY)
            self._change(lambda entries: [wanted if e.handle == handle else e for e in entries])
        return Snapshot(self._store, entry)

    def oldest_turn(self) -> int:
        """No walk is on an earlier one. 0 where there is no snapshot."""
        return min((each.turn for each in _entries(self._shared.read())), default=0)

    def _latest(self) -> _Entry:
        turn, ended = self._clock.last_ends()

        def suits(entry: _Entry) -> bool:
            return entry.turn >= turn and max(entry.turn, entry.last_ended) >= ended

        with self._opening:
            return self._first(suits) or self._open(turn, ended)

    def _first(self, suits: Callable[[_Entry], bool]) -> _Entry | None:
        if not any(map(suits, self._known)):
            self._known = _entries(self._shared.read())
        return next(filter(suits, self._known), None)

    def _open(self, turn: int, ended: int) -> _Entry:
        index = self._store.live("articles")
        if ended > turn:  # Its holder did not get as far as the refresh.
            self._store.engine.refresh(index.name)
        engine_id = self._store.engine.open_snapshot(index.name)
        handle = secrets.token_hex(HANDLE_BYTES)
        dictionary, format_ = index.meta["dictionary"], index.meta["format"]
        entry = _Entry(
            handle, engine_id, turn, dictionary, index.shards, time.time(), format_, ended
        )
        room = max(_MIN_SNAPSHOTS, MAX_SHARD_CONTEXTS // index.shards)

        def admit(entries: list[_Entry]) -> list[_Entry]:
            # Other processes may be reading first pages from the newest, so walkers cannot
            # crowd those out.
            newest = max(2, room // 4)
            entries = sorted([entry, *entries], key=lambda each: -each.turn)
            older = sorted(entries[newest:], key=lambda each: -each.wanted_until)
            return [*entries[:newest], *older][:room]

        self._change(admit)
        return entry

    def _discard(self, lost: _Entry) -> None:
        self._change(lambda entries: [each for each in entries if each.handle != lost.handle])

    def _change(self, change: Callable[[list[_Entry]], list[_Entry]]) -> None:
        """Change the shared list, and close the snapshots that leave it."""
        before: list[_Entry] = []

        def changed(value: Json) -> Json:
            before[:] = _entries(value)
            return {"entries": [asdict(entry) for entry in change(before)]}

        self._known = after = _entries(self._shared.update(changed))
        for engine_id in {e.engine_id for e in before} - {e.engine_id for e in after}:
            self._store.engine.close_snapshot(engine_id)


def _entries(value: Json) -> list[_Entry]:
    return [_Entry(**entry) for entry in value.get("entries", ())]
