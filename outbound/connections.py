"""Connecting to the very address that was checked, or to the administrator's proxy."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.request import getproxies, proxy_bypass

from urllib3 import make_headers
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError

from outbound.addresses import Address, AllowList, RequestFailed, Target, permitted
from phrases import say


@dataclass(frozen=True)
class Line:
    """An open connection, and what a request on it must say."""

    connection: HTTPConnection
    path: str
    headers: dict[str, str] = field(default_factory=dict)


@contextmanager
def line_to(
    target: Target, allowed: AllowList, tls: ssl.SSLContext, deadline: float
) -> Iterator[Line]:
    proxy = _proxy_for(target)
    addresses = permitted(target, _resolved(target), allowed)
    # Behind a proxy, names often resolve only there. A certificate then vouches for the host.
    if not addresses and not (proxy and (target.scheme == "https" or allowed.has_name(target))):
        raise RequestFailed(say("address_error.unresolved", host=target.host))
    if proxy:
        line = _through(proxy, target, tls, deadline)
    else:
        line = _direct(target, addresses, tls, deadline)
    with closing(line.connection), _cut_off(line.connection, deadline):
        yield line


def _resolved(target: Target) -> list[Address]:
    try:
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [ip_address(place[0]) for *_, place in found]


def _proxy_for(target: Target) -> Target | None:
    url = getproxies().get(target.scheme)
    if not url or proxy_bypass(target.authority):
        return None
    if "://" in url and not url.startswith("http://"):
        raise RequestFailed(say("address_error.proxy", scheme=target.scheme.upper()))
    return Target.of(url if "://" in url else f"http://{url}")


def _direct(target: Target, addresses: list[Address], tls: ssl.SSLContext, deadline: float) -> Line:
    *first, last = addresses
    for address in first:
        with suppress(ConnectTimeoutError):  # Also a refusal. A dead address gets half the time.
            halfway = (time.monotonic() + deadline) / 2
            return _direct(target, [address], tls, halfway)
    connection = _unopened(str(last), target.port, target, tls, deadline)
    return Line(_opened(connection), target.path)


def _through(proxy: Target, target: Target, tls: ssl.SSLContext, deadline: float) -> Line:
    headers = make_headers(proxy_basic_auth=proxy.credentials, proxy_basic_auth_encoding="utf-8")
    connection = _unopened(proxy.host, proxy.port, target, tls, deadline)
    if target.scheme == "http":
        return Line(_opened(connection), f"http://{target.authority}{target.path}", headers)
    connection.set_tunnel(target.host, target.port, headers)
    return Line(_opened(connection), target.path)


def _unopened(
    host: str, port: int, target: Target, tls: ssl.SSLContext, deadline: float
) -> HTTPConnection:
    timeout = max(deadline - time.monotonic(), 0.001)
    if target.scheme == "http":
        return HTTPConnection(host, port, timeout=timeout)
    return HTTPSConnection(
        host, port, timeout=timeout, ssl_context=tls, server_hostname=target.host
    )


def _opened(connection: HTTPConnection) -> HTTPConnection:
    try:
        connection.connect()
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def _cut_off(connection: HTTPConnection, deadline: float) -> Iterator[None]:
    """A socket's own timeout starts anew with each byte, so a trickle would never meet it."""
    connection.timeout = None
    opened = connection.sock
    with socket.fromfd(opened.fileno(), opened.family, opened.type) as twin:

        def cut() -> None:
            with suppress(OSError):
                twin.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
    if time.monotonic() >= deadline:  # What was cut off may look like a whole answer.
        raise TimeoutError
