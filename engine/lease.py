"""An expiring lock in the engine, so that one process at a time does a job.

Each holding is a numbered turn. A waiter reserves the next turn, so a process that asks again and
again cannot starve the others. Between two long turns, a short one may go first.
Expiry compares wall clocks: hosts must agree to within a few seconds.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from engine.backoff import backoff
from engine.connection import Json
from engine.errors import EngineError, EngineUnavailable
from engine.state import SharedValue
from engine.store import Store
from phrases import say

LIFETIME = 12.0
_RESERVATION_LIFETIME = 2.0
_FAILURES_REMEMBERED = 100
_WAITING_PAUSE = 0.5

_log = logging.getLogger("tingchao.leases")


class LeaseUnavailable(EngineUnavailable):
    """Another process holds the lease."""


class LeaseLost(LeaseUnavailable):
    """Ours expired during a pause, and another process has had it since."""


@dataclass(frozen=True)
class Turn:
    number: int
    follows_failure: bool
    """The previous holder died or failed, so it may have left work half done."""
    _holder: str


class Lease:
    def __init__(self, store: Store, name: str) -> None:
        self._name = name
        self._shared = SharedValue(store, f"{name}-lease")

    @contextmanager
    def hold(
        self,
        patience: float = 60.0,
        has_worked: Callable[[], bool] = lambda: True,
        gives_way: bool = False,
    ) -> Iterator[Turn]:
        """A turn in which nothing was done counts neither as finished nor as failed.

        One that `gives_way` is long, and follows another such only if nobody else waits.
        """
        turn = self._acquire(patience, gives_way)
        done = threading.Event()
        heartbeat = threading.Thread(target=self._keep_alive, args=(turn, done), daemon=True)
        heartbeat.start()
        free = {"holder": None, "expires": 0}
        try:
            yield turn
        except BaseException:
            done.set()
            failed = has_worked() or turn.follows_failure
            with suppress(EngineError):  # It expires by itself.
                self._change_own(turn, {"expires": 0} if failed else free)
            raise
        done.set()
        counts = has_worked() or turn.follows_failure
        self._change_own(turn, free | {"finished": turn.number} if counts else free)

    def wait_and_hold(self) -> AbstractContextManager[Turn]:
        """For a lease that is held for minutes or hours."""
        if self.is_held():
            _log.info("Waiting for the process that holds the %s lease...", self._name)
            self.wait_until_free()
        return self.hold()

    def confirm(self, turn: Turn) -> None:
        """Raise unless the turn is still ours, as it may not be after a long pause."""
        lease = self._shared.read()
        if lease.get("holder") != turn._holder:
            raise self._lost()
        if lease["expires"] < time.time() + LIFETIME / 2:
            self._renew(turn)
            self.confirm(turn)

    def confirm_finished(self, turn: Turn) -> None:
        """Raise if the lease was lost between its last `confirm` and its release."""
        if self.last_finished() < turn.number:
            raise self._lost()

    def last_finished(self) -> int:
        """The number of the latest turn that ended well."""
        return int(self._shared.read().get("finished", 0))

    def is_held(self) -> bool:
        return bool(self._shared.read().get("expires", 0) >= time.time())

    def wait_until_free(self) -> None:
        """However long that takes. A holder that dies frees it within the lease's lifetime."""
        while self.is_held():
            time.sleep(_WAITING_PAUSE)

    def _turn_after(self, last: int) -> int:
        return last + 1

    def _lost(self) -> LeaseLost:
        return LeaseLost(say("engine_error.lease_expired", name=self._name))

    def _acquire(self, patience: float, gives_way: bool) -> Turn:
        me = secrets.token_hex(8)

        def take_or_reserve(lease: Json) -> Json:
            now = time.time()
            goes_first = lease.get("gives_way") and lease.get("next_gives_way") and not gives_way
            reserved_for = 0 if goes_first else lease.get("reserved_until", 0) - now
            if lease.get("holder") == me or (reserved_for > 0 and lease["next"] != me):
                return lease
            if lease.get("expires", 0) < now:
                failed = lease.get("failed", []) + ([lease["turn"]] if lease.get("holder") else [])
                return lease | {
                    "holder": me,
                    "expires": now + LIFETIME,
                    "turn": self._turn_after(lease.get("turn", 0)),
                    "follows_failure": bool(lease.get("holder")),
                    "failed": failed[-_FAILURES_REMEMBERED:],
                    "gives_way": gives_way,
                    "reserved_until": 0,
                }
            if reserved_for > _RESERVATION_LIFETIME / 2:
                return lease
            until = now + _RESERVATION_LIFETIME
            return lease | {"next": me, "next_gives_way": gives_way, "reserved_until": until}

        for _ in backoff(patience, first=0.01, longest=0.05):
            lease = self._shared.update(take_or_reserve)
            if lease["holder"] == me:
                return Turn(lease["turn"], lease["follows_failure"], me)
        raise LeaseUnavailable(say("engine_error.lease_held", name=self._name))

    def _keep_alive(self, turn: Turn, done: threading.Event) -> None:
        while not done.wait(LIFETIME / 4):
            with suppress(EngineError):  # The holder meets the same fault and reports it.
                self._renew(turn)

    def _renew(self, turn: Turn) -> None:
        self._change_own(turn, {"expires": time.time() + LIFETIME})

    def _change_own(self, turn: Turn, change: Json) -> None:
        self._shared.update(
            lambda lease: lease | change if lease.get("holder") == turn._holder else lease
        )
