"""Each job's last run, as a record."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import Field

from engine.lease import Lease
from engine.records import Record, Records
from engine.store import Store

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
    error: str | None = Field(default=None, description="Stays until a later run has ended.")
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
