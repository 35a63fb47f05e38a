"""The jobs that `tingchao serve` runs."""

import logging
import time
from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial

from engine.builds import drop_leftovers
from engine.jobs import Job, JobFailed, Progress
from engine.records import Records
from engine.store import Store
from engine.upgrade import pending_upgrade
from indexer.deletions import forget_deletions
from indexer.history import UNDO_DAYS
from indexer.history.expiry import expire_imports
from indexer.history.undoing import finish_undos
from indexer.intake.subscriptions.polling import due_subscriptions
from indexer.moving import finish_decisions
from indexer.rebuild import rebuild
from indexer.removing import delete_old
from indexer.turns import mend_late_writes
from recommend.bookmarks import bookmarked_among
from search.access.sessions import forget_expired
from search.briefings.rounds import run_schedules
from search.briefings.schedules import is_any_due
from search.channels.webhooks import Webhook
from search.monitors.alerts import deliver_alerts
from search.monitors.deliveries import LOG_KEPT, Delivery
from search.monitors.sparing import TriagedStories
from search.monitors.spikes import SPIKES_KEPT, Spike
from search.service import Service
from tingchao.collecting import collecting_jobs
from tingchao.settings import Settings

_UPGRADE_INTERVAL = 60.0
_LOOK_FOR_EVENTS = 300.0
_RETENTION_INTERVAL = 3600.0
_TRACES_KEPT_SECONDS = 24 * 3600
_FAILURES_NAMED = 5
_WAIT_FOR_POLLS = 120.0

_log = logging.getLogger("tingchao.jobs")


def jobs_of(settings: Settings, service: Service) -> list[Job]:
    """An interval of 0 turns a job off."""
    store, days = service.store, settings.retention_days
    wait_for_polls = _WAIT_FOR_POLLS if settings.collect_interval else 0
    jobs = [
        Job("upgrade", _UPGRADE_INTERVAL if settings.auto_upgrade else 0, partial(upgrade, store)),
        Job("alerts", settings.alert_interval, partial(alert, service, service.webhook)),
        Job("briefings", settings.briefing_interval, partial(brief, service, wait_for_polls)),
        Job(
            "recommend",
            min(settings.recommend_interval, _LOOK_FOR_EVENTS),
            partial(build_recommendations, service, settings.recommend_interval),
        ),
        Job(
            "clean-up",
            settings.clean_up_interval,
            partial(clean_up, store, undo_days=settings.undo_days),
        ),
        Job("retention", _RETENTION_INTERVAL if days else 0, partial(retain, store, days)),
        *collecting_jobs(settings, service),
    ]
    return [job for job in jobs if job.interval]


def upgrade(store: Store, progress: Progress) -> None:
    while (pending := pending_upgrade(store)) and pending.running:  # By hand, or just killed.
        progress(0, 0)
        time.sleep(1)
    if pending is None:
        return
    done, total = 0, store.engine.count(store.index("articles"))

    def advance(articles: int) -> None:
        nonlocal done
        done += articles
        progress(min(done, total), total)

    _log.info("Upgrading the index of %s articles. Searches and writes go on.", f"{total:,}")
    rebuild(store, on_progress=advance, only_if_outdated=True)
    _log.info("The upgrade is done.")


def alert(service: Service, webhook: Webhook | None, progress: Progress) -> None:
    failures = []
    for done, report in enumerate(deliver_alerts(service, webhook), 1):
        if report.failure:
            failures.append(f"{report.monitor.plan.name}: {report.failure}")
        progress(done, 0)
    _fail_for(failures)


def brief(service: Service, wait_for_polls: float, progress: Progress) -> None:
    if is_any_due(service.store, datetime.now(service.zone)):
        # After downtime, subscriptions have yet to bring what was published meanwhile.
        deadline = time.monotonic() + wait_for_polls
        while time.monotonic() < deadline and due_subscriptions(service.store):
            progress(0, 0)
            time.sleep(1)
    _fail_for(run_schedules(service, pause=lambda: progress(0, 0)))


def _fail_for(failures: list[str]) -> None:
    if failures:
        unnamed = len(failures) - _FAILURES_NAMED
        more = [f"and {unnamed:,} more"] if unnamed > 0 else []
        raise JobFailed("; ".join(failures[:_FAILURES_NAMED] + more))


def build_recommendations(service: Service, interval: float, _: Progress) -> None:
    from recommend.build import build_neighbours, is_build_due  # Loads DuckDB.

    if is_build_due(service.store, interval):
        build_neighbours(service.store, service.recommend)


def retain(store: Store, days: int, progress: Progress) -> None:
    triaged = TriagedStories(store)

    def spared(article_ids: Collection[str]) -> set[str]:
        return bookmarked_among(store, article_ids) | triaged.articles_among(article_ids)

    if deleted := delete_old(store, days, spared, progress):
        _log.info("Deleted %s articles that were over %d days old.", f"{deleted:,}", days)


def clean_up(store: Store, progress: Progress, undo_days: int = UNDO_DAYS) -> None:
    mend_late_writes(store)
    forget_expired(store)
    finish_decisions(store)
    finish_undos(store, lambda _: progress(0, 0))
    expire_imports(store, undo_days, lambda: progress(0, 0))
    Records(store, Delivery).remove_until("at", datetime.now(UTC) - LOG_KEPT)
    Records(store, Spike).remove_until("at", datetime.now(UTC) - SPIKES_KEPT)
    # A build that is still to be swapped in needs every trace since it began.
    if all(drop_leftovers(store).values()):
        forget_deletions(store, until=round((time.time() - _TRACES_KEPT_SECONDS) * 1000))
