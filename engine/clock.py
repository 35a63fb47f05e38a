"""The order of writes: each holding of the write lease is a turn, and later turns are higher.

Turns follow the wall clock, so their order survives a move to another cluster. Only this module
knows how; others compare turns with turns, and convert with `turn_at` and `moment_of`.
"""

import time
from datetime import UTC, datetime, timedelta

from engine.lease import Lease
from engine.store import Store

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(milliseconds=1)


def turn_at(moment: datetime) -> int:
    """The number of a turn that begins then."""
    return (moment - _EPOCH) // _TICK


def moment_of(turn: int) -> datetime:
    """When that turn began."""
    return _EPOCH + turn * _TICK


class WriteClock(Lease):
    """The lease on the live index of articles."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "write")

    def last_ends(self) -> tuple[int, int]:
        """The latest turn that ended well, and the latest that ended at all."""
        lease = self._shared.read()
        is_abandoned = lease.get("holder") and lease["expires"] < time.time()
        failed = [lease["turn"]] if is_abandoned else lease.get("failed", [])
        finished = lease.get("finished", 0)
        return finished, max([finished, *failed])

    def failed_turns(self) -> list[int]:
        """The latest turns whose holders died, failed or stalled, and were taken over."""
        return list(self._shared.read().get("failed", []))

    def is_idle_since(self, finished: int) -> bool:
        """Whether no later turn has ended with work done, or failed."""
        lease = self._shared.read()
        return bool(max([lease.get("finished", 0), *lease.get("failed", [])]) <= finished)

    def _turn_after(self, last: int) -> int:
        return max(last + 1, turn_at(datetime.now(UTC)))
