"""Which addresses may be asked. No I/O."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self
from urllib.parse import unquote

from urllib3.util import parse_url

from phrases import say

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

MAX_URL_CHARS = 8_000
_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}", re.ASCII)
_CARRY_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))
_UNICAST_IPV6 = IPv6Network("2000::/3")
# Older Pythons take most of this block for public.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


class RequestFailed(Exception):
    """The message is fit to show. It names at most the host, since a URL may hold a secret."""


class AddressRefused(RequestFailed):
    """Nothing was sent."""


@dataclass(frozen=True)
class Target:
    scheme: str
    host: str
    """In ASCII and lower case, and without an IPv6 address's brackets."""
    port: int
    path: str = field(repr=False)
    credentials: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, url: str) -> Self:
        if len(url) > MAX_URL_CHARS:
            raise AddressRefused(say("address_error.too_long", limit=MAX_URL_CHARS))
        if not url.lower().startswith(("http://", "https://")):
            raise AddressRefused(say("address_error.scheme"))
        with suppress(ValueError):
            parts = parse_url(url)
            scheme, host = parts.scheme or "", (parts.host or "").strip("[]").removesuffix(".")
            if _NAME.fullmatch(host) or IPv6Address(host):
                credentials = unquote(parts.auth) if parts.auth else None
                port = _PORTS[scheme] if parts.port is None else parts.port
                return cls(scheme, host, port, parts.request_uri, credentials)
        raise AddressRefused(say("address_error.host"))

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"


@dataclass(frozen=True)
class AllowList:
    """The private places that the administrator has opened. A port of None means any."""

    names: frozenset[tuple[str, int | None]] = frozenset()
    networks: frozenset[tuple[Network, int | None]] = frozenset()

    @classmethod
    def parse(cls, text: str) -> Self:
        """From entries such as `rsshub`, `127.0.0.1:1200` and `10.8.0.0/16`, with commas."""
        names = set()
        networks: set[tuple[Network, int | None]] = set()
        for entry in filter(None, re.split(r"[\s,，、;；]+", text)):
            with suppress(ValueError):
                networks.add((ip_network(entry, strict=False), None))
                continue
            has_scheme = "://" in entry
            try:
                target = Target.of(entry if has_scheme else f"http://{entry}")
            except AddressRefused:
                target = None
            if target is None or target.path != "/":
                raise ValueError(say("address_error.not_a_network", entry=entry))
            port = target.port if has_scheme or re.search(r":\d+/?$", entry) else None
            try:
                networks.add((ip_network(target.host), port))
            except ValueError:
                names.add((target.host, port))
        return cls(frozenset(names), frozenset(networks))

    def has_name(self, target: Target) -> bool:
        return not self.names.isdisjoint({(target.host, None), (target.host, target.port)})

    def has_address(self, address: Address, port: int) -> bool:
        return any(address in network and only in (None, port) for network, only in self.networks)


def check_url(url: str, allowed: AllowList) -> Target:
    """Refuse what can be refused without looking a name up, as when an address is saved."""
    target = Target.of(url)
    permitted(target, _spelled_out(target.host), allowed)
    return target


def permitted(target: Target, addresses: Iterable[Address], allowed: AllowList) -> list[Address]:
    """Those of the host's addresses that may be connected to. Raises if all are refused."""
    found = [*dict.fromkeys(addresses)]
    if allowed.has_name(target):
        return found
    usable = [each for each in found if is_public(each) or allowed.has_address(each, target.port)]
    if found and not usable:
        raise AddressRefused(say("address_error.private", host=target.authority))
    return usable


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if any(address in network for network in _CARRY_IPV4):
        return is_public(IPv4Address(address.packed[-4:]))
    return address in _UNICAST_IPV6 and address.is_global and not address.sixtofour


def _spelled_out(host: str) -> list[Address]:
    if host == "localhost" or host.endswith(".localhost"):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError):  # Resolvers also take 127.1, 0x7f.1 and 2130706433.
        return [ip_address(socket.inet_aton(host))]
    return []
