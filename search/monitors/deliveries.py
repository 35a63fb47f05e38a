"""Sending a message once, within a bot's rate, and keeping a log of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import Field

from engine.connection import Json
from engine.records import Record, Records
from engine.state import SharedValue
from engine.store import Store
from search.access.digests import digest_of
from search.channels.message import DeliveryFailed, Message, Sender
from search.monitors.channels import Channel
from search.monitors.saved import Monitor
from search.service import Service

DEFAULT_CHANNEL = "default"
LOG_KEPT = timedelta(days=30)

# A little more than a minute, since the bot counts from when a message reaches it.
_RATE_SECONDS = 65


class Delivery(Record):
    KIND = "deliveries"

    monitor_id: str
    channel: str
    title: str
    at: datetime = Field(description="Of the last attempt.")
    attempts: int
    sent: bool = False
    error: str | None = None
    covers: int = Field(default=0, description="The mark up to which it told the news.")


class RateReached(DeliveryFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The bot takes no more this minute. Wait {seconds:.0f} seconds.")
        self.seconds = seconds


@dataclass(frozen=True)
class Destination:
    monitor_id: str
    channel_id: str
    sender: Sender
    delivered: int


def destinations(
    service: Service, monitor: Monitor, own: Sequence[Channel], default: Sender | None
) -> list[Destination]:
    """The monitor's own channels or, if it has none, the installation's webhook."""
    if default and not own:
        return [Destination(monitor.id, DEFAULT_CHANNEL, default, monitor.delivered)]
    return [Destination(monitor.id, c.id, c.address.sender(service), c.delivered) for c in own]


def deliver(store: Store, to: Destination, key: str, message: Message, covers: int = 0) -> Delivery:
    """Raises `DeliveryFailed`. A key that was sent to this destination is not sent again."""
    log = Records(store, Delivery)
    earlier = log.get(_id_of(to, key))
    if earlier and earlier.sent:
        return earlier
    keep_to_rate(store, to.sender)
    attempt = attempt_at(to, key, message, earlier.attempts + 1 if earlier else 1)
    try:
        remark = to.sender.send(message)
    except DeliveryFailed as failure:
        log.put(attempt.model_copy(update={"error": str(failure)}))
        raise
    log.put(sent := attempt.model_copy(update={"sent": True, "error": remark, "covers": covers}))
    return sent


def keep_to_rate(store: Store, sender: Sender) -> None:
    """Count one message, or raise. Every monitor and process that uses a bot shares its count."""
    if sender.rate is None:
        return
    (address, limit), now = sender.rate, time.time()

    def counted(value: Json) -> Json:
        recent = [at for at in value.get("sent", []) if now - _RATE_SECONDS < at]
        if len(recent) >= limit:
            raise RateReached(min(recent) + _RATE_SECONDS - now)
        return {"sent": [*recent, now]}

    SharedValue(store, f"rate-{digest_of(address)[:16]}").update(counted)


def told_until(store: Store, to: Destination) -> int:
    """The log is ahead of the destination's mark after a crash, and after a restore."""
    query = {"prefix": {"id": _id_of(to, "")}}
    last = Records(store, Delivery).page([{"covers": "desc"}], 1, query=query)
    return max([to.delivered, *(each.covers for each in last)])


def deliveries_of(store: Store, monitor_id: str, size: int = 50) -> list[Delivery]:
    """Newest first."""
    query = {"term": {"monitor_id": monitor_id}}
    return Records(store, Delivery).page([{"at": "desc"}], size, query=query)


def attempt_at(to: Destination, key: str, message: Message, number: int) -> Delivery:
    return Delivery(
        id=_id_of(to, key),
        monitor_id=to.monitor_id,
        channel=to.sender.label,
        title=message.title,
        at=datetime.now(UTC),
        attempts=number,
    )


def _id_of(to: Destination, key: str) -> str:
    return f"{to.monitor_id}-{to.channel_id}-{key}"
