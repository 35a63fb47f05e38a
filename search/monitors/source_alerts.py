"""Telling the webhook of sources that fail or have gone quiet, once for each episode."""

from datetime import tzinfo
from functools import partial

from engine.records import Records
from indexer.intake.sources.health import Trouble, utc_now
from indexer.intake.sources.records import Source, all_sources
from search.channels.message import Entry, Message
from search.channels.webhooks import Webhook
from search.monitors.deliveries import keep_to_rate
from search.service import Service

_WORDS = {"failing": "起连续失败", "quiet": "起没有新内容"}
_ERROR_CHARS = 150


def alert_of_sources(service: Service, webhook: Webhook | None) -> None:
    """One message for all, since a dead bridge takes its every feed along.

    An episode is noted only once the webhook has taken it. With no webhook, it waits.
    """
    now = utc_now()
    untold = [
        (source, trouble)
        for source in (all_sources(service.store) if webhook else ())
        if (trouble := source.trouble(now)) and source.told.get(trouble.kind) != trouble.since
    ]
    if not (webhook and untold):
        return
    described = [
        {
            "id": source.id,
            "kind": source.kind,
            "name": source.name,
            "state": trouble.kind,
            "since": trouble.since.astimezone(service.zone).isoformat(timespec="seconds"),
            "error": source.health.error if trouble.kind == "failing" else None,
        }
        for source, trouble in untold
    ]
    entries = tuple(_entry(source, trouble, service.zone) for source, trouble in untold)
    keep_to_rate(service.store, webhook)
    webhook.send(Message(f"{len(untold)} 个采集源需要检查", entries, {"sources": described}))
    for source, trouble in untold:
        Records(service.store, Source).update(source.id, partial(_told, trouble))


def _told(trouble: Trouble, source: Source) -> Source:
    return source.but(told=source.told | {trouble.kind: trouble.since})


def _entry(source: Source, trouble: Trouble, zone: tzinfo) -> Entry:
    since = f"{trouble.since.astimezone(zone):%m-%d %H:%M}"
    error = source.health.error if trouble.kind == "failing" else None
    what = f"{source.name[:_ERROR_CHARS]}：自 {since} {_WORDS[trouble.kind]}"
    return Entry(f"{what}（{error[:_ERROR_CHARS]}）" if error else what)
