"""The panel that explains a tone and corrects it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from corpus.tone import Tone
from indexer.tones.correcting import correct_tone, take_back_correction
from indexer.tones.corrections import Scope
from search.stories.tones import explain_tone
from search.web.dependencies import CurrentService
from search.web.pages.addresses import ArticleId, address
from search.web.pages.rendering import redirect, render

router = APIRouter()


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
        return redirect(address("/article", id=article_id))
    return panel(request, service, article_id)
