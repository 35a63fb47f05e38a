"""A reader's own page, with the feed and bookmarks, and the posts that record their reading.

A user's choice to be recorded is on the account, and an anonymous reader's in the cookie. Neither
binds the other.
"""

import re
import secrets
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from accounts.users import User, has_users
from engine.consents import recording_chosen_by
from recommend.bookmarks import bookmark_page, move_bookmarks, remove_bookmark
from recommend.events import (
    Action,
    choose_recording,
    event_of,
    forget_reader,
    has_events,
    record_events,
)
from recommend.recommender import MAX_SIZE, Recommender
from search.service import Service
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import ArticleId, address, local
from workbench.pages.shared.forms import Ticked, Typed
from workbench.pages.shared.rendering import redirect, render, set_cookie

router = APIRouter()


_COOKIE = "tingchao_reader"
_DECLINED = "declined"
# Format 2's pages set this value for users too, so it does not say who declined.
_SOMEONE_DECLINED = "off"
_EARLIER_COOKIE = "tingchao_reader_before"
# A cookie cannot pass for a reader whose events came through the API.
_READER_ID = re.compile(r"web-[0-9a-f]{32}")


def is_recorded(request: Request) -> bool:
    """Both the operator and the reader can turn recording off."""
    return _may_record(request, _account_reader(request))


def reader_of(request: Request) -> str | None:
    if not is_recorded(request):
        return None
    return _account_reader(request) or _anonymous_reader(request)


def welcome_reader(request: Request, response: Response) -> None:
    if not (_account_reader(request) or _anonymous_reader(request)) and is_recorded(request):
        set_recording(request, response, on=True)


def set_recording(request: Request, response: Response, *, on: bool) -> None:
    """Turning it off also deletes what was recorded."""
    store = request.app.state.service.store
    if account := _account_reader(request):
        choose_recording(store, account, on=on)
        return
    reader = _anonymous_reader(request)
    if reader and not on:
        forget_reader(store, reader)
    if _has_someone_declined(request) and has_users(store):
        set_cookie(request, response, _EARLIER_COOKIE, _SOMEONE_DECLINED)
    value = (reader or f"web-{secrets.token_hex(16)}") if on else _DECLINED
    set_cookie(request, response, _COOKIE, value)


def carry_bookmarks_over(request: Request, user: User) -> None:
    """Those made in this browser before the account was. Later ones are someone else's."""
    reader, account = _anonymous_reader(request), str(user.caller.reader_id)
    if reader and _may_record(request, account):
        move_bookmarks(request.app.state.service.store, reader, account, user.created_at)


def _may_record(request: Request, account: str | None) -> bool:
    if not request.app.state.service.recommend.track_readers:
        return False
    if not account:
        return request.cookies.get(_COOKIE) not in (_DECLINED, _SOMEONE_DECLINED)
    store = request.app.state.service.store
    if (chosen := recording_chosen_by(store, account)) is not None:
        return chosen
    if not _has_someone_declined(request):
        return True
    # Declining deleted the history. A user who has one may be a colleague, and keeps it.
    if not has_events(store, account):
        choose_recording(store, account, on=False)
    return False


def _account_reader(request: Request) -> str | None:
    caller = getattr(request.state, "caller", None)
    return caller.reader_id if caller else None


def _anonymous_reader(request: Request) -> str | None:
    cookie = request.cookies.get(_COOKIE, "")
    return cookie if _READER_ID.fullmatch(cookie) else None


def _has_someone_declined(request: Request) -> bool:
    return _SOMEONE_DECLINED in map(request.cookies.get, (_COOKIE, _EARLIER_COOKIE))


_BOOKMARKS_A_PAGE = 20


@router.get("/reading")
def reading(
    request: Request, service: CurrentService, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    reader = reader_of(request)
    bookmarks = bookmark_page(service.store, reader, page, _BOOKMARKS_A_PAGE) if reader else None
    if bookmarks and page > bookmarks.pages:  # The last page's bookmarks were removed.
        return redirect(address("/reading", page=bookmarks.pages) + "#bookmarks")
    return render(request, "reading.html", bookmarks=bookmarks, recorded=is_recorded(request))


@router.get("/parts/feed")
def feed(
    request: Request, service: CurrentService, size: Annotated[int, Query(ge=1, le=MAX_SIZE)]
) -> Response:
    shown = Recommender(service.store, service.recommend).feed(reader_of(request), size)
    return render(request, "parts/recommended.html", recommendations=shown, is_feed=True)


@router.post("/reading/view", status_code=204)
def note_view(request: Request, service: CurrentService, article_id: ArticleId) -> None:
    _record(request, service, article_id, "view")


@router.post("/reading/bookmark")
def bookmark(
    request: Request,
    service: CurrentService,
    article_id: ArticleId,
    on: Ticked,
    back: Typed = "",
) -> Response:
    """`back` is the article's address with the search whose keywords it marks."""
    if on:
        _record(request, service, article_id, "bookmark")
    elif reader := reader_of(request):
        remove_bookmark(service.store, reader, article_id)
    return redirect(local(back) if back else address("/article", id=article_id))


@router.post("/reading/recording")
def choose(request: Request, service: CurrentService, on: Ticked) -> Response:
    response = redirect("/reading")
    if service.recommend.track_readers or not on:
        set_recording(request, response, on=on)
    return response


def _record(request: Request, service: Service, article_id: str, action: Action) -> None:
    if reader := reader_of(request):
        event = event_of({"user_id": reader, "item_id": article_id, "action": action})
        record_events(service.store, [event], wait=action == "bookmark")
