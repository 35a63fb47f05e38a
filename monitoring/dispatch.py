"""Sending a round's messages: addresses side by side, and each one's messages in turn.

An address has a thread and a lease of its own. One that hangs goes on hanging after its round has
ended, and later rounds, in any process, pass it by.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from accounts.digests import digest_of
from corpus.errors import InputError
from engine.errors import EngineError
from engine.lease import Lease, LeaseUnavailable
from engine.store import Store
from monitoring.deliveries import Destination, last_failure
from outbound.channels.message import DeliveryFailed, OutOfReach
from phrases import say

# Most addresses have answered by then, so that few threads and connections are open at once.
_HEAD_START = 0.2

_log = logging.getLogger("tingchao.monitors")


@dataclass
class _Errand:
    to: Destination
    run: Callable[[], None]
    is_done: bool = False
    failure: Exception | None = None


class Dispatch:
    def __init__(self, store: Store, purpose: str, patience: float | None = None) -> None:
        """`patience` is how many seconds the round waits for its answers. None: for all of them."""
        self._store, self._purpose, self._patience = store, purpose, patience
        self._by_address: defaultdict[str, list[_Errand]] = defaultdict(list)

    def add(self, to: Destination, errand: Callable[[], None]) -> None:
        self._by_address[to.sender.address].append(_Errand(to, errand))

    def run(self) -> Iterator[tuple[str, Exception]]:
        """Each failure, by the monitor's id. One that is still awaited is its attempt before."""
        threads = []
        for address, errands in self._by_address.items():
            # No daemon, so that what is on its way when the process ends is still logged.
            thread = threading.Thread(target=self._serve, args=(address, errands), daemon=False)
            thread.start()
            thread.join(_HEAD_START)
            threads.append(thread)
        deadline = None if self._patience is None else time.monotonic() + self._patience
        for thread in threads:
            thread.join(deadline and max(0, deadline - time.monotonic()))
        for errands in self._by_address.values():
            for each in errands:
                if failure := each.failure if each.is_done else last_failure(self._store, each.to):
                    yield each.to.monitor_id, failure

    def _serve(self, address: str, errands: list[_Errand]) -> None:
        lease = Lease(self._store, f"{self._purpose}-to-{digest_of(address)[:16]}")
        try:
            if self._patience is not None and lease.is_held():
                return
            with suppress(LeaseUnavailable), lease.hold() as turn:  # Its holder sends them.
                self._run_in_turn(errands, lambda: lease.confirm(turn))
        except EngineError as error:
            _fail(errands, error)

    def _run_in_turn(self, errands: list[_Errand], confirm: Callable[[], None]) -> None:
        for errand in errands:
            if errand.is_done or not threading.main_thread().is_alive():
                return
            confirm()  # After a pause, another process may be sending the same.
            try:
                errand.run()
            except OutOfReach as error:
                _fail(errands, error)
            except (DeliveryFailed, EngineError, InputError) as error:
                errand.failure = error
            except Exception as error:
                _log.exception("A message of the monitor %s failed.", errand.to.monitor_id)
                errand.failure = DeliveryFailed(
                    say("request_error.see_log", kind=type(error).__name__)
                )
            errand.is_done = True


def _fail(errands: list[_Errand], error: Exception) -> None:
    for errand in errands:
        if not errand.is_done:
            errand.failure, errand.is_done = error, True
