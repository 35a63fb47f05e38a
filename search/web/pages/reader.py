"""Whose views and bookmarks they are: the user's, or those of an anonymous cookie."""

import re
import secrets

from fastapi import Request, Response

from search.access.callers import Caller
from search.web.pages.rendering import set_cookie

_COOKIE = "tingchao_reader"
_DECLINED = "off"
# A cookie cannot pass for a reader whose events came through the API.
_READER_ID = re.compile(r"web-[0-9a-f]{32}")


def is_recorded(request: Request) -> bool:
    """Both the operator and the reader can turn recording off."""
    allowed = request.app.state.service.recommend.track_readers
    return bool(allowed) and request.cookies.get(_COOKIE) != _DECLINED


def reader_of(request: Request) -> str | None:
    if not is_recorded(request):
        return None
    caller: Caller | None = getattr(request.state, "caller", None)
    return (caller and caller.reader_id) or _anonymous_reader(request)


def welcome_reader(request: Request, response: Response) -> None:
    if is_recorded(request) and not reader_of(request):
        set_recording(request, response, on=True)


def set_recording(request: Request, response: Response, *, on: bool) -> None:
    value = (_anonymous_reader(request) or f"web-{secrets.token_hex(16)}") if on else _DECLINED
    set_cookie(request, response, _COOKIE, value)


def _anonymous_reader(request: Request) -> str | None:
    cookie = request.cookies.get(_COOKIE, "")
    return cookie if _READER_ID.fullmatch(cookie) else None
