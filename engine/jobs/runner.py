"""Running jobs when they are due. A lease for each job picks one process among many."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from engine.errors import DiskFull, EngineError
from engine.jobs.runs import LastRun, lease_of
from engine.lease import LeaseUnavailable
from engine.records import Records
from engine.store import Store

_LONGEST_PAUSE = 5.0
_PROGRESS_PAUSE = 1.0
_STOP_PATIENCE = 20.0
_MAX_ERROR_CHARS = 2_000

_log = logging.getLogger("tingchao.jobs")

Progress = Callable[[int, int], None]
"""Takes how much is done, and the total. It raises when the service stops, so call it only where
the work can be left."""


@dataclass(frozen=True)
class Job:
    name: str
    interval: float
    """Seconds from the end of one run to the next."""
    run: Callable[[Progress], None]


class JobFailed(Exception):
    """The message is fit to show to a user."""


class _Stopping(BaseException):
    """Passes through a job's own handlers, as Ctrl-C would."""


def run_if_due(store: Store, job: Job, stopping: threading.Event | None = None) -> bool:
    """Returns whether this process ran the job. Its failure is recorded, and not raised."""
    runs, lease = Records(store, LastRun), lease_of(store, job.name)

    def is_due(last: LastRun | None) -> bool:
        return last is None or last.due_at(job.interval) <= datetime.now(UTC)

    if not is_due(runs.get(job.name)) or lease.is_held():
        return False
    with ExitStack() as held:
        try:
            turn = held.enter_context(lease.hold(patience=0))
        except LeaseUnavailable:
            return False
        if not is_due(last := runs.get(job.name)):  # Another process has just run it.
            return False

        def save(run: LastRun) -> None:
            lease.confirm(turn)
            runs.put(run)

        run = LastRun(id=job.name, interval=job.interval, started_at=datetime.now(UTC))
        if last:
            run = run.but(
                succeeded_at=last.succeeded_at, error=last.error, disk_full=last.disk_full
            )
        _run(job, run, save, stopping or threading.Event())
    return True


def _run(
    job: Job, run: LastRun, save: Callable[[LastRun], None], stopping: threading.Event
) -> None:
    saved_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal saved_at
        if stopping.is_set():
            raise _Stopping
        run.done, run.total = done, total
        if time.monotonic() - saved_at > _PROGRESS_PAUSE:
            save(run)
            saved_at = time.monotonic()

    save(run)
    try:
        job.run(progress)
    except _Stopping:
        return
    except Exception as error:
        expected = isinstance(error, JobFailed | EngineError | OSError)
        message = str(error) if expected else f"{type(error).__name__}. See the service's log."
        if message != run.error:
            _log.error("The job %s failed: %s", job.name, message, exc_info=not expected)
        run.error, run.disk_full = message[:_MAX_ERROR_CHARS], isinstance(error, DiskFull)
        run.finished_at = datetime.now(UTC)
    else:
        run.error, run.disk_full = None, False
        run.succeeded_at = run.finished_at = datetime.now(UTC)
    save(run)


class Runner:
    """A thread for each job, so that a slow or failing one holds up no other."""

    def __init__(self, store: Store, jobs: Sequence[Job]) -> None:
        self._store = store
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._keep_running, args=(job,), name=job.name, daemon=True)
            for job in jobs
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits a little, so that an alert on its way is marked as delivered."""
        self._stopping.set()
        deadline = time.monotonic() + _STOP_PATIENCE
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _keep_running(self, job: Job) -> None:
        trouble = ""
        while not self._stopping.is_set():
            try:
                self._store.find_live("articles")  # Refuses a newer format before anything is made.
                run_if_due(self._store, job, self._stopping)
                trouble = ""
            except Exception as error:
                if str(error) != trouble:  # Once, however long the engine stays away.
                    is_bug = not isinstance(error, EngineError)
                    _log.warning("The job %s waits: %s", job.name, error, exc_info=is_bug)
                trouble = str(error)
            self._stopping.wait(min(job.interval, _LONGEST_PAUSE))
