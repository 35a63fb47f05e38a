"""The test button: one message that shows whether a channel works."""

import secrets

from monitoring.channels import find_channel
from monitoring.deliveries import DEFAULT_CHANNEL, Delivery, attempt_at, deliver, destinations
from monitoring.monitors import Monitor
from monitoring.news import News, message_of
from outbound.channels.message import DeliveryFailed, Entry, Message, alert_text
from search.service import Service


def send_test(service: Service, monitor: Monitor, channel_id: str) -> Delivery:
    """A failure is an answer too."""
    is_default = channel_id == DEFAULT_CHANNEL and service.webhook
    own = [] if is_default else [find_channel(service.store, monitor.id, channel_id)]
    (to,) = destinations(service, monitor, own, service.webhook)
    message = Message(
        alert_text("sent.test_title", monitor=monitor.plan.name),
        (Entry(alert_text("sent.test_entry")),),
        message_of(monitor, News(), service.public_url).payload | {"test": True},
    )
    key = f"test-{secrets.token_hex(6)}"
    try:
        return deliver(service.store, to, key, message)
    except DeliveryFailed as failure:
        return attempt_at(to, key, message, 1).but(error=str(failure))
