"""Periodic and long work. A lease for each job picks one process among the running services."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, Self

from pydantic import Field

from engine.errors import DiskFull, EngineError
from engine.lease import Lease, LeaseUnavailable
from engine.records import Record, Records
from engine.store import Store
from phrases import edited, say
from phrases.fields import Said

_log = logging.getLogger("tingchao.jobs")


_RETRY_SECONDS = 300.0
_GRACE = timedelta(minutes=2)


class LastRun(Record):
    KIND = "jobs"

    interval: float = Field(description="Seconds from the end of one run to the next.")
    started_at: datetime
    finished_at: datetime | None = None
    succeeded_at: datetime | None = Field(default=None, description="Of this run or an earlier.")
    done: int = 0
    total: int = Field(default=0, description="0 where the job does not know.")
    error: Said | None = Field(default=None, description="Stays until a later run has ended.")
    disk_full: bool = Field(default=False, description="The error is that there is no room.")

    def due_at(self, interval: float) -> datetime:
        if self.finished_at is None:  # Whoever gets the lease finds it stopped.
            return self.started_at
        pause = min(interval, _RETRY_SECONDS) if self.error else interval
        return self.finished_at + timedelta(seconds=pause)


class JobStatus(LastRun):
    state: Literal["running", "ok", "failed", "interrupted", "overdue"] = Field(
        description="The last two mean that no service has taken the job up."
    )


def lease_of(store: Store, name: str) -> Lease:
    return Lease(store, f"job-{name}")


def job_statuses(store: Store) -> list[JobStatus]:
    """Of the jobs that have ever run."""
    return [_status_of(store, run) for run in Records(store, LastRun).find(sort=["id"])]


def _status_of(store: Store, run: LastRun) -> JobStatus:
    if run.finished_at is None:
        state = "running" if lease_of(store, run.id).is_held() else "interrupted"
    elif run.error:
        state = "failed"
    else:
        state = "overdue" if run.due_at(run.interval) + _GRACE < datetime.now(UTC) else "ok"
    return JobStatus.model_validate(dict(run) | {"state": state})


_LONGEST_PAUSE = 5.0
_PAUSE_FOR_WORK = 1.0
_PROGRESS_PAUSE = 1.0
_STOP_PATIENCE = 20.0
_MAX_ERROR_CHARS = 2_000


Progress = Callable[[int, int], None]
"""Takes how much is done, and the total. It raises when the service stops, so call it only where
the work can be left."""


@dataclass(frozen=True)
class Job:
    name: str
    interval: float
    """Seconds from the end of one run to the next."""
    run: Callable[[Progress], None]
    has_work: Callable[[], bool] | None = None
    """Asked every second, so it must be cheap. It has the job run before its interval is over."""


class JobFailed(Exception):
    """The message is fit to show to a user."""


class _Stopping(BaseException):
    """Passes through a job's own handlers, as Ctrl-C would."""


def run_if_due(store: Store, job: Job, stopping: threading.Event | None = None) -> bool:
    """Returns whether this process ran the job. Its failure is recorded, and not raised."""
    runs, lease = Records(store, LastRun), lease_of(store, job.name)

    def is_due(last: LastRun | None) -> bool:
        if last is None or last.due_at(job.interval) <= datetime.now(UTC):
            return True
        return bool(job.has_work and not last.error and job.has_work())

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
        message = (
            str(error) if expected else say("request_error.see_log", kind=type(error).__name__)
        )
        if message != run.error:
            _log.error("The job %s failed: %s", job.name, message, exc_info=not expected)
        run.error = edited(message, lambda text: text[:_MAX_ERROR_CHARS])
        run.disk_full = isinstance(error, DiskFull)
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
            self._stopping.wait(
                min(job.interval, _PAUSE_FOR_WORK if job.has_work else _LONGEST_PAUSE)
            )


__all__ = ["Job", "JobFailed", "JobStatus", "Progress", "Runner", "job_statuses", "run_if_due"]
