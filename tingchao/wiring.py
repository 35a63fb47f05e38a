"""From settings to working objects."""

from typing import TYPE_CHECKING

from engine.connection import Endpoint
from engine.gateway import Engine
from engine.node import Distribution, Node
from engine.state import SharedValue
from engine.store import Store
from outbound import AllowList, Client
from outbound.channels.mail import MailServer
from outbound.channels.webhooks import Webhook
from tingchao.settings import Settings, revealed

if TYPE_CHECKING:
    from search.service import Service


def engine_urls(settings: Settings) -> tuple[str, ...]:
    """The user's cluster, or else the embedded node, started if need be. They may hold secrets."""
    urls = revealed(settings.es_url) or embedded_node(settings).start()
    return tuple(url.strip() for url in urls.split(","))


def open_store(settings: Settings) -> Store:
    endpoint = Endpoint(
        urls=engine_urls(settings),
        user=settings.es_user,
        password=revealed(settings.es_password),
        api_key=revealed(settings.es_api_key),
        ca_file=settings.es_ca_file,
        timeout=settings.es_timeout,
    )
    return Store(
        Engine(endpoint), settings.index, settings.shards, settings.replicas, settings.time_zone
    )


def open_service(settings: Settings, link_token: str | None = None) -> "Service":
    from accounts.origins import origins_in
    from accounts.tokens import Access
    from search.service import Service

    access = Access(
        revealed(settings.api_token),
        revealed(settings.read_token),
        tuple(settings.allowed_hosts.lower().replace(",", " ").split()),
        origins_in(settings.cors_origins),
        settings.always_sign_in,
        link_token,
    )
    outbound = Client(AllowList.parse(settings.private_addresses))
    return Service(
        open_store(settings),
        settings.time_zone,
        settings.recommend,
        access,
        outbound,
        (settings.public_url or Service.public_url).rstrip("/"),
        webhook_of(settings),
        mail_server_of(settings),
        undo_days=settings.undo_days,
    )


def note_address(service: "Service") -> None:
    """So that the links which commands send lead to the service that started last."""
    service.store.find_live("articles")  # Refuses a newer format before anything is made.
    SharedValue(service.store, "address").update(lambda _: {"url": service.public_url})


def noted_address(store: Store) -> str | None:
    return SharedValue(store, "address").read().get("url") if store.is_used("state") else None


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
