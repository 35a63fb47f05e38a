"""Requests to addresses that users typed, which must not reach into the service's own network."""

from engine.outbound.addresses import AddressRefused, AllowList, RequestFailed, Target, check_url
from engine.outbound.client import Answer, Client

__all__ = [
    "AddressRefused",
    "AllowList",
    "Answer",
    "Client",
    "RequestFailed",
    "Target",
    "check_url",
]
