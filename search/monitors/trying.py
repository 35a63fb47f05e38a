"""The test button: one message that shows whether a channel works."""

import secrets

from search.channels.message import DeliveryFailed, Entry, Message
from search.monitors.channels import find_channel
from search.monitors.deliveries import DEFAULT_CHANNEL, Delivery, attempt_at, deliver, destinations
from search.monitors.news import News, message_of
from search.monitors.saved import Monitor
from search.service import Service


def send_test(service: Service, monitor: Monitor, channel_id: str) -> Delivery:
    """A failure is an answer too."""
    is_default = channel_id == DEFAULT_CHANNEL and service.webhook
    own = [] if is_default else [find_channel(service.store, monitor.id, channel_id)]
    (to,) = destinations(service, monitor, own, service.webhook)
    message = Message(
        f"{monitor.plan.name}：测试消息",
        (Entry("这个渠道可以收到提醒。", (f"{service.public_url}/monitors/{monitor.id}",)),),
        message_of(monitor, News(), service.public_url).payload | {"test": True},
    )
    key = f"test-{secrets.token_hex(6)}"
    try:
        return deliver(service.store, to, key, message)
    except DeliveryFailed as failure:
        return attempt_at(to, key, message, 1).model_copy(update={"error": str(failure)})
