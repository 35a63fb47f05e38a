"""The store and the service that the environment names. Neither is loaded until a command asks."""

from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.store import Store
    from search.service import Service


def current_store() -> "Store":
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    return open_store(Settings())


def current_service() -> "Service":
    from tingchao.settings import Settings
    from tingchao.wiring import noted_address, open_service

    service = open_service(settings := Settings())
    noted = None if settings.public_url else noted_address(service.store)
    return replace(service, public_url=noted) if noted else service
