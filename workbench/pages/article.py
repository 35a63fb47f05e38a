"""The article page, and the panel that explains a tone and corrects it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from corpus.tone import Tone
from indexer.stories.reach import Scope
from indexer.tones.correcting import correct_tone, take_back_correction
from recommend.bookmarks import is_bookmarked
from recommend.recommender import Recommender
from search.paging.results import on_latest
from search.query.criteria import Search
from search.stories.articles import find_article
from search.stories.copies import copies_of
from search.stories.tones import explain_tone
from search.subjects.mentions import mentions_of
from workbench.dependencies import CurrentService
from workbench.pages.reading import is_recorded, reader_of, welcome_reader
from workbench.pages.shared.addresses import ArticleId, address
from workbench.pages.shared.rendering import redirect, render
from workbench.pages.shared.view import CurrentView, after_correction

router = APIRouter()


_RELATED = 8


@router.get("/article")
def article(request: Request, view: CurrentView, article_id: ArticleId) -> Response:
    """The search that led here comes along, so that its keywords are marked."""
    service, reader = view.service, reader_of(request)
    found = find_article(service, article_id)
    mentions = mentions_of(service.store, article_id)
    # A link outlasts its subject, and still opens the article.
    subject_id = next((each.subject for each in mentions if each.subject == view.subject_id), "")
    sought = Search(q=view.search.q, subject=subject_id, sort="newest")
    highlighter = on_latest(service, sought, lambda each: each.highlighter)
    response = render(
        request,
        "article.html",
        view=view,
        article=found,
        story=copies_of(service.store, article_id, size=1, zone=service.zone),
        explained=explain_tone(service, article_id),
        mentions=mentions,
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
    return render(request, "parts/recommended.html", recommendations=shown, is_feed=False)


@router.get("/parts/tone")
def panel(request: Request, service: CurrentService, article_id: ArticleId) -> Response:
    return render(request, "parts/tone.html", explained=explain_tone(service, article_id))


@router.post("/tone")
@router.post("/parts/tone")
def correct(
    request: Request,
    service: CurrentService,
    article_id: ArticleId,
    scope: Scope,
    tone: Annotated[Tone | None, Form()] = None,
) -> Response:
    """No tone takes the correction back. A script asks for the panel, and a plain form moves on."""
    if tone:
        correct_tone(service.store, article_id, tone, scope)
    else:
        take_back_correction(service.store, article_id, scope)
    if request.scope["path"] == "/tone":
        return after_correction(request, service, redirect(address("/article", id=article_id)))
    return after_correction(request, service, panel(request, service, article_id))
