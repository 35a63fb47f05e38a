"""The jobs that `tingchao serve` runs."""

import logging
import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import partial

from accounts.callers import RETENTION
from accounts.sessions import forget_expired
from engine.builds import drop_leftovers
from engine.clock import turn_at
from engine.jobs import Job, JobFailed, Progress
from engine.records import Records
from engine.store import Store
from engine.upgrade import pending_upgrade
from indexer.history import UNDO_DAYS
from indexer.history.undoing import expire_imports, finish_undos, upgrade_versions
from indexer.intake.subscriptions.polling import due_subscriptions
from indexer.stories.decisions import finish_decisions
from indexer.upkeep.rebuild import rebuild
from indexer.writing.deletions import forget_deletions
from indexer.writing.removing import delete_old
from indexer.writing.revisions import expire_revisions
from indexer.writing.turns import mend_late_writes
from monitoring.alerts import deliver_alerts
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import is_any_due
from monitoring.changes import changing
from monitoring.deliveries import LOG_KEPT, Delivery
from monitoring.spikes import SPIKES_KEPT, Spike
from monitoring.triage import TriagedStories
from outbound.channels.webhooks import Webhook
from phrases import joined, say
from recommend.bookmarks import bookmarked_among
from search.service import Service
from search.subjects.judging import Judging
from tingchao.collecting import collecting_jobs
from tingchao.settings import Settings

_UPGRADE_INTERVAL = 60.0
_LOOK_FOR_UNJUDGED = 60.0
_LOOK_FOR_EVENTS = 300.0
_RETENTION_INTERVAL = 3600.0
_TRACES_KEPT = timedelta(days=1)
_FAILURES_NAMED = 5
_WAIT_FOR_POLLS = 120.0
# A slower channel is left to answer in its own time, so that the next run is not late.
_WAIT_FOR_CHANNELS = 2.0

_log = logging.getLogger("tingchao.jobs")


def jobs_of(settings: Settings, service: Service) -> list[Job]:
    """An interval of 0 turns a job off."""
    store, days = service.store, settings.retention_days
    wait_for_polls = _WAIT_FOR_POLLS if settings.collect_interval else 0
    judging = Judging(store)
    jobs = [
        Job("upgrade", _UPGRADE_INTERVAL if settings.auto_upgrade else 0, partial(upgrade, store)),
        Job("subjects", _LOOK_FOR_UNJUDGED, judging.run, judging.has_work),
        Job(
            "alerts",
            settings.alert_interval,
            partial(alert, service, service.webhook, patience=_WAIT_FOR_CHANNELS),
        ),
        Job(
            "briefings",
            settings.briefing_interval,
            partial(brief, service, wait_for_polls, patience=_WAIT_FOR_CHANNELS),
        ),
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


def alert(
    service: Service, webhook: Webhook | None, progress: Progress, patience: float | None = None
) -> None:
    reports = deliver_alerts(service, webhook, None, patience, lambda done: progress(done, 0))
    _fail_for([f"{each.monitor.plan.name}: {each.failure}" for each in reports if each.failure])


def brief(
    service: Service, wait_for_polls: float, progress: Progress, patience: float | None = None
) -> None:
    if is_any_due(service.store, datetime.now(service.zone)):
        # After downtime, subscriptions have yet to bring what was published meanwhile.
        deadline = time.monotonic() + wait_for_polls
        while time.monotonic() < deadline and due_subscriptions(service.store):
            progress(0, 0)
            time.sleep(1)
    _fail_for(run_schedules(service, pause=lambda: progress(0, 0), patience=patience))


def _fail_for(failures: list[str]) -> None:
    if failures:
        unnamed = len(failures) - _FAILURES_NAMED
        more = [say("joint.more", n=unnamed)] if unnamed > 0 else []
        raise JobFailed(joined("joint.failures", failures[:_FAILURES_NAMED] + more))


def build_recommendations(service: Service, interval: float, _: Progress) -> None:
    from recommend.build import build_neighbours, is_build_due  # Loads DuckDB.

    if is_build_due(service.store, interval):
        build_neighbours(service.store, service.recommend)


def retain(store: Store, days: int, progress: Progress) -> None:
    triaged = TriagedStories(store)

    def spared(article_ids: Collection[str]) -> set[str]:
        return bookmarked_among(store, article_ids) | triaged.articles_among(article_ids)

    def advance(deleted: int, total: int) -> None:
        change.count(deleted=deleted)
        progress(deleted, total)

    with changing(store, "retention", RETENTION, days=days) as change:
        change.total(deleted=(deleted := delete_old(store, days, spared, advance)))
    if deleted:
        _log.info("Deleted %s articles that were over %d days old.", f"{deleted:,}", days)


def clean_up(store: Store, progress: Progress, undo_days: int = UNDO_DAYS) -> None:
    mend_late_writes(store)
    forget_expired(store)
    finish_decisions(store)
    finish_undos(store, lambda _: progress(0, 0))
    expire_imports(store, undo_days, lambda: progress(0, 0))
    upgrade_versions(store, lambda: progress(0, 0))
    expire_revisions(store)
    Records(store, Delivery).remove_until("at", datetime.now(UTC) - LOG_KEPT)
    Records(store, Spike).remove_until("at", datetime.now(UTC) - SPIKES_KEPT)
    # A build that is still to be swapped in needs every trace since it began.
    if all(drop_leftovers(store).values()):
        forget_deletions(store, until=turn_at(datetime.now(UTC) - _TRACES_KEPT))
