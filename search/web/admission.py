"""Who may ask the service for what."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from search.access.tokens import Access, Role
from search.web.cors import is_invited

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
SESSION_COOKIE = "tingchao_session"

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OPEN_PATHS = ("/signin", "/signout", "/static/")
# Requests that carry a body, and yet change nothing that another person sees.
_READER_POSTS = ("/api/related", "/reading/")


def admit(access: Access, request: Request) -> Role | None:
    """The caller's role, or None for a stranger on an open path. Raises to refuse."""
    path, reads = request.scope["path"], request.method in _SAFE_METHODS
    if path == "/healthz":  # Probes come by address, with no token.
        return None
    _check_host(access, request)
    if not reads and _is_cross_site(request) and not is_invited(access, request):
        raise HTTPException(403, "Writes from another site's page are refused.")
    role = _role_of(access, request)
    if path.startswith(_OPEN_PATHS):
        return role
    if role is None:
        raise HTTPException(
            401,
            "Send the token as `Authorization: Bearer TOKEN`, or sign in at /signin.",
            {"WWW-Authenticate": "Bearer"},
        )
    if role == "reader" and not reads and not path.startswith(_READER_POSTS):
        raise HTTPException(403, "This token may only read. Changes need the API token.")
    return role


def _role_of(access: Access, request: Request) -> Role | None:
    if not access.api_token:
        return "writer"
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return access.role_of_token(bearer.strip())
    return access.role_of_session(request.cookies.get(SESSION_COOKIE, ""))


def _check_host(access: Access, request: Request) -> None:
    # A page that points its own name at this address (DNS rebinding) has no token. So the
    # check matters where there is none, and elsewhere applies once names are listed.
    if access.api_token and not access.allowed_hosts:
        return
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
