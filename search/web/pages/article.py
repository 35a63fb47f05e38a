"""The article page."""

from fastapi import APIRouter, Request, Response

from recommend.bookmarks import is_bookmarked
from recommend.recommender import Recommender
from search.paging.results import on_latest
from search.query.criteria import Search
from search.stories.articles import find_article
from search.stories.copies import copies_of
from search.stories.tones import explain_tone
from search.web.dependencies import CurrentService
from search.web.pages.addresses import ArticleId
from search.web.pages.reader import is_recorded, reader_of, welcome_reader
from search.web.pages.rendering import render
from search.web.pages.view import CurrentView

router = APIRouter()

_RELATED = 8


@router.get("/article")
def article(request: Request, view: CurrentView, article_id: ArticleId) -> Response:
    """The search that led here comes along, so that its keywords are marked."""
    service, reader = view.service, reader_of(request)
    found = find_article(service, article_id)
    highlighter = on_latest(
        service, Search(q=view.search.q, sort="newest"), lambda each: each.highlighter
    )
    response = render(
        request,
        "article.html",
        article=found,
        story=copies_of(service.store, article_id, size=1, zone=service.zone),
        explained=explain_tone(service, article_id),
        marked=highlighter.article(found),
        recorded=is_recorded(request),
        bookmarked=reader and is_bookmarked(service.store, reader, article_id),
    )
    welcome_reader(request, response)
    return response


@router.get("/parts/related")
def related(request: Request, service: CurrentService, article_id: ArticleId) -> Response:
    recommender = Recommender(service.store, service.recommend)
    shown = recommender.related(article_id, user_id=reader_of(request), size=_RELATED)
    return render(request, "parts/recommended.html", recommendations=shown)
