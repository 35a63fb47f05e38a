"""The page that compares monitors and queries."""

from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from corpus.errors import InputError
from search.analysis.voices import MAX_VOICES, Voice, compare
from search.monitors.saved import list_monitors
from search.monitors.subjects import subjects_of
from search.web.api.voices import Comparison
from search.web.dependencies import CurrentService
from search.web.pages.addresses import address
from search.web.pages.errors import kind_of
from search.web.pages.rendering import render
from search.web.problems import problem_of

router = APIRouter()


@router.get("/voices")
def voices(
    request: Request, service: CurrentService, asked: Annotated[Comparison, Query()]
) -> Response:
    if "since" not in request.query_params:
        asked.since = (datetime.now(service.zone).date() - timedelta(days=6)).isoformat()
    found, problem = [], None
    try:
        if subjects := subjects_of(service, asked.monitor, asked.q):
            found = compare(service, subjects, asked.since, asked.until).voices
    except InputError as error:
        problem = problem_of(error)
    return render(
        request,
        "voices.html",
        problem.status if problem else 200,
        asked=asked,
        monitors=list_monitors(service),
        voices=found,
        most=MAX_VOICES,
        link=_link,
        problem=problem,
        kind=problem and kind_of(problem),
    )


def _link(voice: Voice, **narrower: object) -> str:
    """To the search whose count the figure is."""
    stated = voice.search.model_dump(exclude_defaults=True) | narrower
    if monitor := stated.pop("flags_of", None):
        stated |= {"monitor": monitor, "q": ""}
    return address("/search", **stated)
