"""A monitor's own channels. Their addresses and secrets are stored, and never shown again."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from accounts.digests import digest_of
from corpus.errors import InputError, NotFound, OverLimit
from engine.clock import WriteClock, turn_at
from engine.records import Record, Records
from engine.store import Store
from outbound import AddressRefused, check_url
from outbound.channels.mail import Mail
from outbound.channels.message import Sender
from outbound.channels.webhooks import TIMEOUT, Format, Webhook
from phrases import say
from search.service import Service

MAX_CHANNELS = 10
MAX_RECIPIENTS = 50

_TAKEN_OVER = timedelta(days=1)
_MAILBOX = re.compile(r"[\w+'-]+(\.[\w+'-]+)*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", re.ASCII)


class Address(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    kind: Format | Literal["email"]
    url: str = Field(default="", repr=False, description="For a webhook or a bot.")
    secret: str = Field(default="", max_length=500, repr=False, description="A bot's, for signing.")
    recipients: tuple[str, ...] = Field(default=(), description="For e-mail.")

    def sender(self, service: Service) -> Sender:
        if self.kind == "email":
            return Mail(service.mail_server, self.recipients)
        guarded = replace(service.outbound, timeout=TIMEOUT)
        return Webhook(self.url, self.kind, self.secret or None, guarded)


class Channel(Record):
    KIND = "channels"

    monitor_id: str
    address: Address
    created_at: datetime
    delivered: int
    """Each has a mark of its own, so that one that fails neither holds up nor repeats another."""


def add_channel(
    service: Service, monitor_id: str, address: Address, delivered: int | None = None
) -> Channel:
    """The same address again only changes the secret.

    Given the monitor's mark `delivered`, it is also told the last day's news that no channel has
    taken, so that replacing one that fails loses nothing.
    """
    _check(service, address)
    now, mark = datetime.now(UTC), WriteClock(service.store).last_finished()
    if delivered is not None:
        mark = min(mark, max(delivered, turn_at(now - _TAKEN_OVER)))
    place = f"{monitor_id} {address.url} {sorted(address.recipients)}"
    new = Channel(
        id=digest_of(place)[:16],
        monitor_id=monitor_id,
        address=address,
        created_at=now,
        delivered=max(1, mark),
    )
    others = [each for each in channels_of(service.store, [monitor_id]) if each.id != new.id]
    if len(others) >= MAX_CHANNELS:
        raise OverLimit(say("channel_error.too_many", limit=MAX_CHANNELS))
    changed = {"address": address}
    return (
        _channels(service.store).update(new.id, lambda c: c.model_copy(update=changed), new) or new
    )


def channels_of(store: Store, monitor_ids: Collection[str]) -> list[Channel]:
    return sorted(_channels(store).holding("monitor_id", monitor_ids), key=lambda c: c.created_at)


def find_channel(store: Store, monitor_id: str, channel_id: str) -> Channel:
    channel = _channels(store).get(channel_id)
    if channel is None or channel.monitor_id != monitor_id:
        raise NotFound(say("channel_error.missing", id=channel_id))
    return channel


def remove_channel(store: Store, monitor_id: str, channel_id: str) -> None:
    _channels(store).remove(find_channel(store, monitor_id, channel_id).id)


def _check(service: Service, address: Address) -> None:
    if address.kind != "email":
        try:
            check_url(address.url, service.outbound.allowed)
        except AddressRefused as refusal:
            raise InputError(str(refusal)) from None
    elif service.mail_server is None:
        raise InputError(say("channel_error.no_mail_server"))
    elif not 0 < len(address.recipients) <= MAX_RECIPIENTS:
        raise InputError(say("channel_error.recipients", limit=MAX_RECIPIENTS))
    for recipient in address.recipients:
        if len(recipient) > 254 or not _MAILBOX.fullmatch(recipient):
            raise InputError(say("channel_error.not_an_address", recipient=recipient[:100]))


def _channels(store: Store) -> Records[Channel]:
    return Records(store, Channel)
