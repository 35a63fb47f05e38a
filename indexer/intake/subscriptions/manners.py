"""Asking servers politely: a pause between requests to one host, and none while it says wait."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime

from indexer.intake.sources.health import utc_now
from indexer.intake.subscriptions.plans import retry_at
from outbound import Answer, Client, RequestFailed, Target
from phrases import say

HOST_PAUSE = 1.0


class Held(RequestFailed):
    def __init__(self, host: str, until: datetime) -> None:
        super().__init__(say("source_error.pause", host=host))
        self.until = until


class Stopped(BaseException):
    """Passes through the handlers of a poll, which is then left as if it had not begun."""


class Visitor:
    """Shared by the threads that poll."""

    def __init__(self, client: Client, pause: float) -> None:
        self.holds: dict[str, datetime] = {}
        """Until when each host has asked to be left alone."""
        self.delays: dict[str, float] = {}
        """Longer pauses, from robots.txt."""
        self._client, self._pause = client, pause
        self._last: dict[str, float] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        check: Callable[[Target], None] = lambda _: None,
    ) -> Answer:
        def before(target: Target) -> None:
            check(target)
            self._wait_for(target.authority)

        answer = self._client.get(url, headers, before)
        host = Target.of(answer.url).authority
        with self._lock:
            self._last[host] = max(self._last[host], time.monotonic())
        if until := hold_asked_by(answer):
            self.holds[host] = until
        return answer

    def stop(self) -> None:
        self._stopping.set()

    def _wait_for(self, host: str) -> None:
        if (until := self.holds.get(host)) and until > utc_now():
            raise Held(host, until)
        with self._lock:
            now, pause = time.monotonic(), max(self._pause, self.delays.get(host, 0))
            turn = self._last[host] = max(now, self._last.get(host, now - pause) + pause)
        if self._stopping.wait(turn - now):
            raise Stopped


def hold_asked_by(answer: Answer) -> datetime | None:
    is_busy = answer.status in (429, 503)
    return retry_at(answer.headers.get("retry-after", ""), utc_now()) if is_busy else None
