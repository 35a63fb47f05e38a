"""The checks that every request passes, and the headers that every response carries."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import HTTPException, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.errors import EngineError
from search.access.callers import LOCAL
from search.access.tokens import Access
from search.web.admission import admit
from search.web.auditing import note_change
from search.web.broken_text import checking_form

MAX_REQUEST_BYTES = 64 * 2**20
MAX_UPLOAD_BYTES = 1024 * 2**20
MAX_STRANGER_BYTES = 2**20
_UPLOAD_PATHS = ("/api/imports", "/import")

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

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                # A page that is one file brings a policy of its own.
                MutableHeaders(scope=message).setdefault("content-security-policy", _POLICY)
                if request.state.caller not in (None, LOCAL):
                    # After signing out, the back button must show nothing.
                    MutableHeaders(scope=message)["cache-control"] = "no-store"
                if message["status"] < 400:
                    await note_change(request)
            await send(message)

        answer: ASGIApp
        try:
            door = request.app.state.service.door
            request.state.caller = await admit(self.access, door, request)
            declared = request.headers.get("content-length", "")
            if declared.isdecimal() and int(declared) > _body_limit(request):
                raise too_large(request)
            answer = RequestBodyLimitMiddleware(self.app, _body_limit(request))
        except (HTTPException, EngineError) as refusal:
            answer = await self.refuse(request, refusal)
        await answer(scope, checking_form(request, receive), send_with_headers)


def too_large(request: Request) -> HTTPException:
    megabytes = _body_limit(request) // 2**20
    return HTTPException(
        413,
        f"The request is over the limit of {megabytes} MB. Send it in parts, "
        "or import the file with `tingchao index`.",
    )


def _body_limit(request: Request) -> int:
    if (caller := request.state.caller) is None:
        return MAX_STRANGER_BYTES
    uploads = caller.is_at_least("analyst") and request.scope["path"].startswith(_UPLOAD_PATHS)
    return MAX_UPLOAD_BYTES if uploads else MAX_REQUEST_BYTES
