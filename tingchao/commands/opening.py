"""The store and the service that the environment names. Neither is loaded until a command asks."""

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
    from tingchao.wiring import open_service

    return open_service(Settings())
