"""The released webhook, which was handed a monitor's stories."""

from search.channels import webhooks
from search.channels.message import DeliveryFailed
from search.channels.webhooks import MAX_TEXT_BYTES
from search.monitors.news import News, Publisher, ToldStory, message_of
from search.monitors.saved import Monitor
from search.paging.hits import SearchHit

__all__ = ["MAX_TEXT_BYTES", "DeliveryFailed", "Webhook"]


class Webhook(webhooks.Webhook):
    def deliver(self, monitor: Monitor, stories: list[SearchHit]) -> None:
        told = [
            ToldStory(**{"first_publisher": Publisher(**dict(hit)), "link": ""} | dict(hit))
            for hit in stories
        ]
        self.send(message_of(monitor, News(told), ""))
