"""Sending a message once, within a bot's rate, and keeping a log of it.

An alert with an id is stored before it is sent, and every later attempt sends what was stored. A
receiver that drops an id which it has seen thus loses no story, whatever has arrived meanwhile.
"""

import base64
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pydantic import Field, TypeAdapter

from accounts.digests import digest_of
from engine.connection import Json
from engine.records import Record, Records
from engine.state import SharedValue
from engine.store import Store
from monitoring.channels import Channel
from monitoring.monitors import Monitor
from outbound.channels.message import ContentRefused, DeliveryFailed, Message, PutOff, Sender
from outbound.channels.refusals import send_around
from phrases import say
from phrases.fields import Said
from search.service import Service

DEFAULT_CHANNEL = "default"
LOG_KEPT = timedelta(days=30)
RETRIED_FOR = timedelta(days=7)
"""A briefing, and a mail that other recipients have. An alert that nobody has is never given up."""

# A little more than a minute, since the bot counts from when a message reaches it.
_RATE_SECONDS = 65
# The engine refuses a much larger document. Such an alert is composed anew, under a new id.
_MAX_STORED_CHARS = 20_000_000
_MESSAGE = TypeAdapter(Message)


class Delivery(Record):
    KIND = "deliveries"

    monitor_id: str
    channel: str
    title: str
    at: datetime = Field(description="Of the last attempt.")
    attempts: int
    sent: bool = False
    error: Said | None = Field(default=None, description="Where it was sent: what was left out.")
    covers: int = Field(default=0, description="The mark up to which it told the news.")
    reached: tuple[str, ...] = Field(
        default=(), description="The recipients who have a mail for which others still wait."
    )


class Outgoing(Delivery):
    """The log's entry, with what the next attempt needs."""

    began_at: datetime | None = None
    stored: str | None = None
    """The alert, packed, until it is sent."""
    stored_until: int = 0
    """The mark up to which that tells the news."""

    def is_for(self, to: "Destination") -> bool:
        """Not if another channel has taken its news since."""
        is_untold = bool(self.reached) or self.stored_until > to.delivered
        return self.id.startswith(_id_of(to, "")) and is_untold


class RateReached(DeliveryFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__(say("channel_error.rate", seconds=seconds))
        self.seconds = seconds


@dataclass(frozen=True)
class Destination:
    monitor_id: str
    channel_id: str
    sender: Sender
    delivered: int
    link: str
    """The monitor's page."""


def destinations(
    service: Service, monitor: Monitor, own: Sequence[Channel], default: Sender | None
) -> list[Destination]:
    """The monitor's own channels or, if it has none, the installation's webhook."""
    link = f"{service.public_url}/monitors/{monitor.id}"
    if default and not own:
        return [Destination(monitor.id, DEFAULT_CHANNEL, default, monitor.delivered, link)]
    return [
        Destination(monitor.id, c.id, c.address.sender(service), c.delivered, link) for c in own
    ]


def deliver(store: Store, to: Destination, key: str, message: Message, covers: int = 0) -> Delivery:
    """Raises `DeliveryFailed`. A key that was sent to this destination is not sent again.

    An alert says which mark it `covers`. An earlier one with the same key may go in its place.
    """
    entry = Records(store, Outgoing).get(_id_of(to, key)) or attempt_at(to, key, message, 0)
    if entry.sent:
        return entry
    if entry.stored:
        return _attempt(store, to, entry, unpacked(entry.stored), entry.stored_until)
    message = replace(message, link=to.link, id=digest_of(f"{entry.id} {covers}")[:32])
    if covers and to.sender.carries_ids and len(stored := packed(message)) <= _MAX_STORED_CHARS:
        entry = entry.but(title=message.title, stored=stored, stored_until=covers)
        Records(store, Outgoing).put(entry)
    return _attempt(store, to, entry, message, covers)


def unfinished(store: Store) -> list[Outgoing]:
    """The stored alerts, oldest first."""
    query = {"range": {"stored_until": {"gt": 0}}}
    return sorted(Records(store, Outgoing).find(query), key=lambda each: each.stored_until)


def deliver_again(store: Store, to: Destination, entry_id: str) -> None:
    """One of the `unfinished`, unless another process has finished it since."""
    entry = (log := Records(store, Outgoing)).get(entry_id)
    if not (entry and entry.stored):
        return
    if entry.reached and entry.began_at and datetime.now(UTC) - entry.began_at > RETRIED_FOR:
        log.put(entry.but(stored=None, stored_until=0))
    else:
        _attempt(store, to, entry, unpacked(entry.stored), entry.stored_until)


def _attempt(
    store: Store, to: Destination, entry: Outgoing, message: Message, covers: int
) -> Delivery:
    log = Records(store, Outgoing)
    entry = entry.but(title=message.title, at=datetime.now(UTC), attempts=entry.attempts + 1)
    try:
        remark = transmit(store, to.sender, replace(message, reached=entry.reached))
    except RateReached:
        raise
    except DeliveryFailed as failure:
        if isinstance(failure, PutOff) and failure.reached:  # Their next alert must not wait.
            entry = entry.but(reached=failure.reached, covers=covers)
        log.put(entry.but(error=str(failure)))
        raise
    finished = {"stored": None, "stored_until": 0, "reached": ()}
    log.put(sent := entry.but(sent=True, error=remark, covers=covers, **finished))
    return sent


def transmit(store: Store, sender: Sender, message: Message) -> str | None:
    """Within a bot's rate, and without what it refuses. Returns a remark on what was left out."""

    def send_lesser(lesser: Message) -> None:
        keep_to_rate(store, sender)
        sender.send(lesser)

    room = keep_to_rate(store, sender)
    try:
        return sender.send(message)
    except ContentRefused as refusal:
        return send_around(refusal, message, send_lesser, room)


def packed(message: Message) -> str:
    return base64.b64encode(zlib.compress(_MESSAGE.dump_json(message))).decode()


def unpacked(stored: str) -> Message:
    return _MESSAGE.validate_json(zlib.decompress(base64.b64decode(stored)))


def keep_to_rate(store: Store, sender: Sender) -> int:
    """Count one message, or raise. Every monitor and process that uses a bot shares its count.

    Returns how many more the bot takes this minute.
    """
    if sender.rate is None:
        return 0
    (address, limit), now = sender.rate, time.time()

    def counted(value: Json) -> Json:
        recent = [at for at in value.get("sent", []) if now - _RATE_SECONDS < at]
        if len(recent) >= limit:
            raise RateReached(min(recent) + _RATE_SECONDS - now)
        return {"sent": [*recent, now]}

    count = SharedValue(store, f"rate-{digest_of(address)[:16]}").update(counted)
    return limit - len(count["sent"])


def told_until(store: Store, to: Destination) -> int:
    """The log is ahead of the destination's mark after a crash, and after a restore."""
    return told_until_each(store, [to])[0]


def told_until_each(store: Store, places: Sequence[Destination]) -> list[int]:
    if not (places and store.is_used(Delivery.KIND)):
        return [to.delivered for to in places]
    ahead = [
        {"terms": {"monitor_id": [to.monitor_id for to in places]}},
        {"range": {"covers": {"gt": min(to.delivered for to in places)}}},
    ]
    each = {
        "filters": {"filters": [{"prefix": {"id": _id_of(to, "")}} for to in places]},
        "aggs": {"last": {"max": {"field": "covers"}}},
    }
    body = {"size": 0, "query": {"bool": {"filter": ahead}}, "aggs": {"each": each}}
    answer = store.engine.search(store.index(Delivery.KIND), body)["aggregations"]["each"]
    logged = (int(bucket["last"]["value"] or 0) for bucket in answer["buckets"])
    return [max(to.delivered, mark) for to, mark in zip(places, logged, strict=True)]


def last_failure(store: Store, to: Destination) -> DeliveryFailed | None:
    query = {"prefix": {"id": _id_of(to, "")}}
    last = next(iter(Records(store, Delivery).page([{"at": "desc"}], 1, query=query)), None)
    return DeliveryFailed(last.error) if last and last.error and not last.sent else None


def deliveries_of(store: Store, monitor_id: str, size: int = 50) -> list[Delivery]:
    """Newest first."""
    query = {"term": {"monitor_id": monitor_id}}
    return Records(store, Delivery).page([{"at": "desc"}], size, query=query)


def attempt_at(to: Destination, key: str, message: Message, number: int) -> Outgoing:
    return Outgoing(
        id=_id_of(to, key),
        monitor_id=to.monitor_id,
        channel=to.sender.label,
        title=message.title,
        at=datetime.now(UTC),
        began_at=datetime.now(UTC),
        attempts=number,
    )


def _id_of(to: Destination, key: str) -> str:
    return f"{to.monitor_id}-{to.channel_id}-{key}"
