"""The checks that every request passes, and the headers that every response carries."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import HTTPException, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts.callers import LOCAL
from accounts.tokens import Access
from engine.errors import EngineError
from phrases import say
from workbench.admission import admit
from workbench.bodies import byte_limit, checking_body, too_large

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    # A query in the address is nobody else's business.
    (b"referrer-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access
    refuse: Callable[[Request, Exception], Awaitable[Response]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        request = Request(scope)
        request.state.caller = None
        is_answered = False

        async def send_with_headers(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                # A page that is one file brings a policy of its own.
                MutableHeaders(scope=message).setdefault("content-security-policy", _POLICY)
                if request.state.caller not in (None, LOCAL):
                    # After signing out, the back button must show nothing.
                    MutableHeaders(scope=message)["cache-control"] = "no-store"
            await send(message)

        try:
            answer = await self._answer_to(request)
            await answer(scope, checking_body(request, receive), send_with_headers)
        except Exception:
            if not is_answered:
                apology = await self.refuse(request, _unexpected())
                await apology(scope, receive, send_with_headers)
            raise  # The server logs the traceback, and closes the connection.

    async def _answer_to(self, request: Request) -> ASGIApp:
        try:
            door = request.app.state.service.door
            request.state.caller = await admit(self.access, door, request)
            declared = request.headers.get("content-length", "")
            if declared.isdecimal() and int(declared) > byte_limit(request):
                raise too_large(request)
            return RequestBodyLimitMiddleware(self.app, byte_limit(request))
        except (HTTPException, EngineError) as refusal:
            return await self.refuse(request, refusal)


def _unexpected() -> HTTPException:
    """It says nothing of the error, whose own words may hold a path or a secret."""
    return HTTPException(500, say("request_error.unexpected"), {"connection": "close"})
