"""Tests speak only to their own servers, whatever address a generated request holds."""

import socket
from contextlib import contextmanager

import pytest

_OWN = ("127.0.0.1", "::1", "localhost")


@contextmanager
def only_loopback(*also):
    """No other name resolves, so no connection to it starts. Yields the names that were refused."""
    refused, resolve = [], socket.getaddrinfo

    def guarded(host, *others, **options):
        if host not in (*_OWN, *also):
            refused.append(host)
            raise socket.gaierror(socket.EAI_NONAME, "Tests resolve no such name")
        return resolve(host, *others, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", guarded)
        yield refused


@contextmanager
def closed_port():
    """The URL of a port that refuses connections, and that nobody else can take meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
