"""The list of past splits and merges, each with its undo."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from indexer.decisions import undo_decision
from search.stories.decisions import MAX_SKIPPED, past_decisions
from search.web.dependencies import CurrentService
from search.web.pages.addresses import local
from search.web.pages.forms import Typed
from search.web.pages.rendering import redirect, render

router = APIRouter()

_DECISIONS_A_PAGE = 20


@router.get("/decisions")
def decisions(
    request: Request,
    service: CurrentService,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> Response:
    past = past_decisions(service, _DECISIONS_A_PAGE, skip)
    return render(request, "decisions.html", past=past, skip=skip, size=_DECISIONS_A_PAGE)


@router.post("/decisions/undo")
def undo(
    service: CurrentService,
    decision_id: Typed,
    back: Typed = "/decisions",
) -> Response:
    undo_decision(service.store, decision_id)
    return redirect(local(back))
