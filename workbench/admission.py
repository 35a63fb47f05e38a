"""Which requests are let in, and who sent them."""

import os
import socket
import struct
import sys
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from accounts.callers import LOCAL, Caller
from accounts.door import Door
from accounts.tokens import Access
from phrases import say
from workbench.cors import is_invited

Address = tuple[str, int]

_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded-",
    "x-original-",
    "x-real-ip",
    "x-client-ip",
    "true-client-ip",
    "cf-connecting-ip",
)

# From linux/sock_diag.h and linux/inet_diag.h.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_ALL_STATES = _NO_COOKIE = 0xFFFFFFFF
_TCP_LISTEN = 10
_QUESTION = struct.Struct("=IHH8x BB2xI 36s4xII")
_ENDS = struct.Struct("!HH16s16s")
_ANSWER = struct.Struct("=4xH10x xB2x 48x 12xII")


def is_from_owner(request: Request) -> bool:
    if _has_passed_a_proxy(request):
        return False
    account = account_behind(request.scope.get("client"), request.scope.get("server"))
    return account is not None and account == os.geteuid()


def _has_passed_a_proxy(request: Request) -> bool:
    """A proxy that runs under the service's own account speaks for anyone."""
    # An unconfigured nginx adds no header. But it asks for the closing that HTTP/1.0 implies.
    is_nginx = (
        request.scope.get("http_version") == "1.0" and request.headers.get("connection") == "close"
    )
    return is_nginx or any(name.startswith(_PROXY_HEADERS) for name in request.headers)


def account_behind(client: Address | None, server: Address | None) -> int | None:
    """The user id at the client's end of a loopback connection, where the kernel can tell it."""
    if sys.platform != "linux" or not (client and server):
        return None
    try:
        theirs, ours = ip_address(client[0]), ip_address(server[0])
        if not theirs.is_loopback:
            return None
        answer = _ask_kernel(
            socket.AF_INET if theirs.version == 4 else socket.AF_INET6,
            _ENDS.pack(client[1], server[1], theirs.packed, ours.packed),
        )
        kind, state, user_id, inode = _ANSWER.unpack_from(answer)
    except (OSError, ValueError, struct.error):
        return None
    # A socket that its program has closed has no inode, and is shown as root's. Once it is gone,
    # the kernel offers whichever socket listens on that port.
    is_held = kind == _SOCK_DIAG_BY_FAMILY and inode and state != _TCP_LISTEN
    return int(user_id) if is_held else None


def _ask_kernel(family: int, ends: bytes) -> bytes:
    """About this one socket. /proc/net/tcp would list all of them, for milliseconds a request."""
    header = (_QUESTION.size, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    wanted = (family, socket.IPPROTO_TCP, _ALL_STATES, ends, _NO_COOKIE, _NO_COOKIE)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_QUESTION.pack(*header, *wanted))
        return kernel.recv(4096, socket.MSG_DONTWAIT)


_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
SESSION_COOKIE = "tingchao_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OPEN_PATHS = ("/signin", "/signout")


async def admit(access: Access, door: Door, request: Request) -> Caller | None:
    """The caller, or None for a stranger on an open path. Raises to refuse."""
    path = request.scope["path"]
    if path == "/healthz":  # Probes come by address, with no token.
        return None
    if path.startswith("/static/"):  # The page that says that the engine is down needs them.
        return None
    if door.is_known_to_be_open_to_owner() and is_from_owner(request):
        return _admit_owner(access, request)
    return await run_in_threadpool(_admit_by_records, access, door, request)


def _admit_owner(access: Access, request: Request) -> Caller:
    # The owner's browser also runs other sites' pages, and one of those can point its own name at
    # this address (DNS rebinding). It cannot sign in, so elsewhere names count only once listed.
    _check_host(access, request)
    _check_site(access, request)
    return LOCAL


def _admit_by_records(access: Access, door: Door, request: Request) -> Caller | None:
    if door.is_open_to_owner() and is_from_owner(request):
        return _admit_owner(access, request)
    if access.allowed_hosts:
        _check_host(access, request)
    _check_site(access, request)
    if (token := _bearer_of(request)) is not None:
        caller = door.caller_of_token(token)
    else:
        caller = door.caller_of_cookie(request.cookies.get(SESSION_COOKIE, ""))
    if caller is None and request.scope["path"] not in _OPEN_PATHS:
        raise signed_out()
    return caller


def signed_out() -> HTTPException:
    return HTTPException(
        401,
        say("request_error.signed_out"),
        {"WWW-Authenticate": "Bearer"},
    )


def _bearer_of(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _check_site(access: Access, request: Request) -> None:
    writes = request.method not in SAFE_METHODS
    if writes and _is_cross_site(request) and not is_invited(access, request):
        raise HTTPException(
            403,
            say("request_error.other_site"),
        )


def _check_host(access: Access, request: Request) -> None:
    name = _split(f"//{request.headers.get('host', '')}")[0]
    if name not in _LOOPBACK_NAMES and name not in access.allowed_hosts:
        raise HTTPException(400, say("request_error.host"))


def _is_cross_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Browsers leave that header out on plain HTTP, but do send the origin.
    origin = request.headers.get("origin")
    return origin is not None and _split(origin) != _split(f"//{request.headers.get('host', '')}")


def _split(url: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname, parts.port
    except ValueError:
        return None, None
