"""A reader's own page, with the feed and bookmarks, and the posts that record their reading."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from recommend.bookmarks import bookmark_page, remove_bookmark
from recommend.events import Action, event_of, forget_reader, record_events
from recommend.recommender import MAX_SIZE, Recommender
from search.service import Service
from search.web.dependencies import CurrentService
from search.web.pages.addresses import ArticleId, address, local
from search.web.pages.forms import Ticked, Typed
from search.web.pages.reader import is_recorded, reader_of, set_recording
from search.web.pages.rendering import redirect, render

router = APIRouter()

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
    return render(request, "parts/recommended.html", recommendations=shown)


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
    if not on and (reader := reader_of(request)):
        forget_reader(service.store, reader)
    response = redirect("/reading")
    set_recording(request, response, on=on and service.recommend.track_readers)
    return response


def _record(request: Request, service: Service, article_id: str, action: Action) -> None:
    if reader := reader_of(request):
        event = event_of({"user_id": reader, "item_id": article_id, "action": action})
        record_events(service.store, [event], wait=action == "bookmark")
