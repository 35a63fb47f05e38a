"""Refuses text that is not valid Unicode, before any route sees it.

JSON can spell half of an emoji, which nothing can store or show. In an address or a form, the
parsers would put other characters in its place, and a search would quietly miss its hits.
"""

import re
from collections import deque
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import HTTPException, Request, params
from starlette.concurrency import run_in_threadpool
from starlette.types import Message, Receive

_SURROGATE = re.compile("[\ud800-\udfff]")
# A field of a multipart form is read as Latin-1 if it is not UTF-8.
_SURROGATE_AS_LATIN_1 = re.compile("\xed[\xa0-\xbf][\x80-\xbf]")
_MAX_PLACE_CHARS = 200


async def refuse_broken_text(request: Request) -> None:
    """A dependency of every route. FastAPI has parsed the body by now, and kept the result."""
    _check_quoted("path", request.scope.get("raw_path") or b"")
    _check_quoted("query", request.scope["query_string"])
    if not (body := request.scope["route"].body_field):
        return
    if not isinstance(body.field_info, params.Form):
        with suppress(ValueError, RecursionError):  # What is no JSON at all gets FastAPI's answer.
            await run_in_threadpool(_check_json, await request.json())
    elif _media_type(request) == "multipart/form-data":
        fields = (await request.form()).multi_items()
        if any(_SURROGATE_AS_LATIN_1.search(f"{name} {value}") for name, value in fields):
            raise _refusal("form")


def checking_form(request: Request, receive: Receive) -> Receive:
    """Looks at a URL-encoded form as it arrives, since its parser keeps no trace of a fault."""
    if _media_type(request) != "application/x-www-form-urlencoded":
        return receive
    body = bytearray()

    async def checked() -> Message:
        message = await receive()
        body.extend(message.get("body", b""))
        if message["type"] == "http.request" and not message.get("more_body"):
            await run_in_threadpool(_check_quoted, "form", bytes(body))
        return message

    return checked


def _check_quoted(place: str, quoted: bytes) -> None:
    try:
        unquote_to_bytes(quoted).decode()
    except UnicodeDecodeError:
        raise _refusal(place) from None


def _check_json(body: Any) -> None:
    waiting = deque([("body", body)])
    while waiting:
        place, value = waiting.popleft()
        if isinstance(value, str) and _SURROGATE.search(value):
            raise _refusal(place)
        if isinstance(value, dict) and _SURROGATE.search("".join(value)):
            raise _refusal(f"a key of {place}")
        if isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += (
                (f"{place}.{key}"[:_MAX_PLACE_CHARS], each)
                for key, each in inner
                if each and isinstance(each, str | dict | list)
            )


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _refusal(place: str) -> HTTPException:
    return HTTPException(
        422,
        f"{place}: The text is not valid Unicode. Send it as UTF-8, and do not cut it in the "
        "middle of a character such as an emoji.",
    )
