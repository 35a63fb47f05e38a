"""Requests to addresses that users typed, which must not reach into the service's own network."""

from outbound.addresses import AddressRefused, AllowList, RequestFailed, Target, check_url
from outbound.client import Answer, Client

__all__ = [
    "AddressRefused",
    "AllowList",
    "Answer",
    "Client",
    "RequestFailed",
    "Target",
    "check_url",
]
