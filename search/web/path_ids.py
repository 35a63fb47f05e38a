"""Lets any id stand in the path of a route.

Routes are matched on the decoded path. There the id `a%2Fcopies` looks like the copies of `a`,
and a pattern stops at a line break, so that `a%0A` would name the article `a`.
"""

from dataclasses import dataclass
from urllib.parse import quote, unquote, unquote_to_bytes

from fastapi import Request
from starlette.types import ASGIApp, Receive, Scope, Send

# Stands for the `id` parameter. Browsers resolve `..` in a path, and some proxies decode `%2F`.
_PLACEHOLDER = "-"
_ESCAPED = "tingchao.escaped_path"


@dataclass(frozen=True)
class EscapedPaths:
    """Has the API's routes matched on a path whose segments are still escaped."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (raw_path := scope.get("raw_path") or b"").startswith(b"/api/"):
            segments = (quote(unquote_to_bytes(each), safe="") for each in raw_path.split(b"/"))
            scope.update({"path": "/".join(segments), _ESCAPED: True})
        await self.app(scope, receive, send)


async def unescape_ids(request: Request) -> None:
    """A dependency of every route, which runs before the route's parameters are read."""
    if request.scope.get(_ESCAPED):
        for name, value in request.path_params.items():
            if value == _PLACEHOLDER:
                request.path_params[name] = request.query_params.get("id", value)
            elif isinstance(value, str):
                request.path_params[name] = unquote(value)
