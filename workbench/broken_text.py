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

from phrases import say

_SURROGATE = re.compile("[\ud800-\udfff]")
# A field of a multipart form is read as Latin-1 if it is not UTF-8.
_SURROGATE_AS_LATIN_1 = re.compile("\xed[\xa0-\xbf][\x80-\xbf]")
_FIELD = re.compile(rb"[^&]+")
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
    elif request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        fields = (await request.form()).multi_items()
        if any(_SURROGATE_AS_LATIN_1.search(f"{name} {value}") for name, value in fields):
            raise broken_text("form")


def check_form(body: bytearray) -> None:
    """For a URL-encoded form as it was sent, since its parser keeps no trace of a fault."""
    for field in _FIELD.finditer(body):  # Unquoting takes many times the memory of its input.
        _check_quoted("form", bytes(field[0]))


def _check_quoted(place: str, quoted: bytes) -> None:
    try:
        unquote_to_bytes(quoted).decode()
    except UnicodeDecodeError:
        raise broken_text(place) from None


def _check_json(body: Any) -> None:
    waiting = deque([("body", body)])
    while waiting:
        place, value = waiting.popleft()
        if isinstance(value, str) and _SURROGATE.search(value):
            raise broken_text(place)
        if isinstance(value, dict) and _SURROGATE.search("".join(value)):
            raise broken_text(f"a key of {place}")
        if isinstance(value, dict | list):
            inner = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += (
                (f"{place}.{key}"[:_MAX_PLACE_CHARS], each)
                for key, each in inner
                if each and isinstance(each, str | dict | list)
            )


def broken_text(place: str) -> HTTPException:
    return HTTPException(
        422,
        say("request_error.broken_text", place=place),
    )
