"""Which requests are let in, and who sent them."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from search.access.callers import LOCAL, Caller
from search.access.door import Door
from search.access.tokens import Access
from search.web.cors import is_invited

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
SESSION_COOKIE = "tingchao_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
OPEN_PATHS = ("/signin", "/signout")


async def admit(access: Access, door: Door, request: Request) -> Caller | None:
    """The caller, or None for a stranger on an open path. Raises to refuse."""
    path = request.scope["path"]
    if path == "/healthz":  # Probes come by address, with no token.
        return None
    if path.startswith("/static/"):  # The page that says that the engine is down needs them.
        return None
    if door.is_known_to_be_open():
        check_origin(access, request, is_open=True)
        return LOCAL
    return await run_in_threadpool(_admit_by_records, access, door, request)


def _admit_by_records(access: Access, door: Door, request: Request) -> Caller | None:
    check_origin(access, request, is_open := door.is_open())
    if is_open:
        return LOCAL
    if (token := bearer_of(request)) is not None:
        caller = door.caller_of_token(token)
    else:
        caller = door.caller_of_cookie(request.cookies.get(SESSION_COOKIE, ""))
    if caller is None and request.scope["path"] not in OPEN_PATHS:
        raise signed_out()
    return caller


def signed_out() -> HTTPException:
    return HTTPException(
        401,
        "Send the token as `Authorization: Bearer TOKEN`, or sign in at /signin.",
        {"WWW-Authenticate": "Bearer"},
    )


def bearer_of(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def check_origin(access: Access, request: Request, is_open: bool) -> None:
    # A page that points its own name at this address (DNS rebinding) cannot sign in. So the
    # check matters where nobody does, and elsewhere applies once names are listed.
    if is_open or access.allowed_hosts:
        _check_host(access, request)
    writes = request.method not in SAFE_METHODS
    if writes and _is_cross_site(request) and not is_invited(access, request):
        raise HTTPException(403, "Writes from another site's page are refused.")


def _check_host(access: Access, request: Request) -> None:
    name = _split(f"//{request.headers.get('host', '')}")[0]
    if name not in LOOPBACK_NAMES and name not in access.allowed_hosts:
        raise HTTPException(
            400, "This host name is not served. Add it to TINGCHAO_ALLOWED_HOSTS if it is yours."
        )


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
