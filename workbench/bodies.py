"""Limits on a request's body, applied as it arrives.

FastAPI parses a body before it runs any dependency, and parsed JSON can take thirty times its size.
"""

import re

from fastapi import HTTPException, Request, params
from starlette.concurrency import run_in_threadpool
from starlette.types import Message, Receive

from phrases import say
from workbench.broken_text import broken_text, check_form
from workbench.permissions import check_role

MAX_REQUEST_BYTES = 64 * 2**20
MAX_UPLOAD_BYTES = 1024 * 2**20
MAX_STRANGER_BYTES = 2**20
MAX_MCP_BYTES = 4 * 2**20
MAX_JSON_VALUES = 1_000_000
_UPLOAD_PATHS = ("/api/imports", "/import")
_PUNCTUATION = re.compile(rb"[][{},]")


def byte_limit(request: Request) -> int:
    if (caller := request.state.caller) is None:
        return MAX_STRANGER_BYTES
    if request.scope["path"] == "/mcp":
        return MAX_MCP_BYTES
    uploads = caller.is_at_least("analyst") and request.scope["path"].startswith(_UPLOAD_PATHS)
    return MAX_UPLOAD_BYTES if uploads else MAX_REQUEST_BYTES


def too_large(request: Request) -> HTTPException:
    megabytes = byte_limit(request) // 2**20
    return HTTPException(
        413,
        say("request_error.too_large", limit=megabytes),
    )


def checking_body(request: Request, receive: Receive) -> Receive:
    """By the time that the body is asked for, the route is known."""
    form, json = bytearray(), JsonTally()
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()

    async def checked() -> Message:
        if not (field := getattr(request.scope.get("route"), "body_field", None)):
            return await receive()
        check_role(request)
        message = await receive()
        piece = message.get("body", b"")
        if media_type.endswith("json") and not isinstance(field.field_info, params.Form):
            limits = (getattr(each, "max_length", None) for each in field.field_info.metadata)
            json.add(piece, next(filter(None, limits), None))
        elif media_type == "application/x-www-form-urlencoded":
            form.extend(piece)
            if message["type"] == "http.request" and not message.get("more_body"):
                await run_in_threadpool(check_form, form)
        return message

    return checked


class JsonTally:
    """Counts the values of a JSON text that comes in pieces, without building any."""

    def __init__(self) -> None:
        self.values = self.items = 1
        self._depth = 0
        self._is_in_string = False
        self._open_escape = b""

    def add(self, piece: bytes, most_items: int | None = None) -> None:
        """`most_items` limits the outermost list."""
        if b"\0" in piece:  # UTF-16, in which any character may look like a quote.
            raise broken_text("body")
        for mark in _PUNCTUATION.finditer(self._outside_strings(piece)):
            if mark[0] == b",":
                self.values += 1
                self.items += self._depth == 1
            elif mark[0] in b"[{":
                self.values += 1
                self._depth += 1
            elif self._depth:
                self._depth -= 1
            else:
                return  # No JSON, which its parser will say.
            if most_items and self.items > most_items:
                raise HTTPException(413, say("request_error.large_batch", limit=most_items))
            if self.values > MAX_JSON_VALUES:
                raise HTTPException(
                    413,
                    say("request_error.too_many_values", limit=MAX_JSON_VALUES),
                )

    def _outside_strings(self, piece: bytes) -> bytes:
        plain = (self._open_escape + piece).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if plain.endswith(b"\\") else b""
        parts = plain.split(b'"')
        outside = parts[self._is_in_string :: 2]
        self._is_in_string ^= len(parts) % 2 == 0
        return b"".join(outside)
