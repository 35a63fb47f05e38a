"""Calls to the API from the pages and browser extensions that an administrator has listed."""

from collections.abc import Sequence

from fastapi import Request
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from accounts.tokens import Access

_API = "/api/"


def is_invited(access: Access, request: Request) -> bool:
    is_listed = request.headers.get("origin") in access.cors_origins
    return is_listed and request.scope["path"].startswith(_API)


class OpenToOrigins:
    """Outside the guard, since a preflight has no token and a refusal must be readable too."""

    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        self._closed = self._open = app
        if origins:
            self._open = CORSMiddleware(
                app,
                allow_origins=origins,
                allow_methods=("GET", "POST", "PUT", "PATCH", "DELETE"),
                allow_headers=("Authorization", "Content-Type"),
                allow_private_network=True,
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._open if scope.get("path", "").startswith(_API) else self._closed
        await app(scope, receive, send)
