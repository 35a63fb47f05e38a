"""From settings to working objects."""

from engine.connection import Endpoint
from engine.gateway import Engine
from engine.node import Distribution, Node
from engine.store import Store
from search.channels.mail import MailServer
from search.channels.webhooks import Webhook
from tingchao.settings import Settings, revealed


def open_store(settings: Settings) -> Store:
    """The user's cluster, or else the embedded node, started if need be."""
    urls = revealed(settings.es_url) or embedded_node(settings).start()
    endpoint = Endpoint(
        urls=tuple(url.strip() for url in urls.split(",")),
        user=settings.es_user,
        password=revealed(settings.es_password),
        api_key=revealed(settings.es_api_key),
        ca_file=settings.es_ca_file,
        timeout=settings.es_timeout,
    )
    return Store(
        Engine(endpoint), settings.index, settings.shards, settings.replicas, settings.time_zone
    )


def embedded_node(settings: Settings) -> Node:
    distribution = Distribution(channel=revealed(settings.conda_mirror) or Distribution.channel)
    return Node(settings.home.expanduser(), settings.node_port, settings.node_heap, distribution)


def webhook_of(settings: Settings) -> Webhook | None:
    url, secret = revealed(settings.webhook_url), revealed(settings.webhook_secret)
    return Webhook(url, settings.webhook_format, secret) if url else None


def mail_server_of(settings: Settings) -> MailServer | None:
    if not settings.smtp_host:
        return None
    return MailServer(
        settings.smtp_host,
        settings.smtp_from or settings.smtp_user or f"tingchao@{settings.smtp_host}",
        settings.smtp_security,
        settings.smtp_port,
        settings.smtp_user,
        revealed(settings.smtp_password),
    )
