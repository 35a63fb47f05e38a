"""Telling the webhook of sources that fail or have gone quiet, once for each episode."""

import logging
from datetime import tzinfo
from functools import partial

from engine.records import Records
from engine.state import SharedValue
from indexer.intake.sources.health import Trouble, utc_now
from indexer.intake.sources.records import Source, all_sources
from monitoring.deliveries import packed, transmit, unpacked
from outbound.channels.message import Entry, Message, alert_text
from outbound.channels.webhooks import Webhook
from search.service import Service

_ERROR_CHARS = 150

_log = logging.getLogger("tingchao.sources")


def alert_of_sources(service: Service, webhook: Webhook | None) -> None:
    """One message for all, since a dead bridge takes its every feed along.

    An episode is noted only once the webhook has taken it. With no webhook, it waits.
    """
    if not webhook:
        return
    store, now = service.store, utc_now()
    untold = [
        (source, trouble)
        for source in all_sources(store)
        if (trouble := source.trouble(now)) and source.told.get(trouble.kind) != trouble.since
    ]
    # What may have arrived is sent again as it was, under the same id.
    outgoing = SharedValue(store, "source-alert")
    if stored := outgoing.read().get("stored"):
        message = unpacked(stored)
    elif untold:
        message = _message_of(service, untold)
        if webhook.carries_ids:
            outgoing.update(lambda _: {"stored": packed(message)})
    else:
        return
    if remark := transmit(store, webhook, message):
        _log.warning("An alert about sources was sent in part. %s", remark)
    told = {(each["id"], each["state"], each["since"]) for each in message.payload["sources"]}
    for source, trouble in untold:
        if (source.id, trouble.kind, _since(trouble, service.zone)) in told:
            Records(store, Source).update(source.id, partial(_told, trouble))
    outgoing.update(lambda _: {})


def _message_of(service: Service, untold: list[tuple[Source, Trouble]]) -> Message:
    described = [
        {
            "id": source.id,
            "kind": source.kind,
            "name": source.name,
            "state": trouble.kind,
            "since": _since(trouble, service.zone),
            "error": source.health.error if trouble.kind == "failing" else None,
        }
        for source, trouble in untold
    ]
    entries = tuple(_entry(source, trouble, service.zone) for source, trouble in untold)
    title = alert_text("sent.sources", n=len(untold))
    link = f"{service.public_url}/sources"
    return Message(title, entries, {"sources": described}, link=link)


def _since(trouble: Trouble, zone: tzinfo) -> str:
    return trouble.since.astimezone(zone).isoformat(timespec="seconds")


def _told(trouble: Trouble, source: Source) -> Source:
    return source.but(told=source.told | {trouble.kind: trouble.since})


def _entry(source: Source, trouble: Trouble, zone: tzinfo) -> Entry:
    since = f"{trouble.since.astimezone(zone):%m-%d %H:%M}"
    error = source.health.error if trouble.kind == "failing" else None
    what = alert_text(f"sent.source_{trouble.kind}", name=source.name[:_ERROR_CHARS], since=since)
    if error:
        what = alert_text("sent.with_error", trouble=what, error=error[:_ERROR_CHARS])
    return Entry(what)
