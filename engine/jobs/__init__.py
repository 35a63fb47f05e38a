"""Periodic and long work, which any one of the running services does."""

from engine.jobs.runner import Job, JobFailed, Progress, Runner, run_if_due
from engine.jobs.runs import JobStatus, job_statuses

__all__ = ["Job", "JobFailed", "JobStatus", "Progress", "Runner", "job_statuses", "run_if_due"]
