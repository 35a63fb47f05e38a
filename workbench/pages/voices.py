"""The page that compares monitors and queries."""

from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from corpus.errors import InputError
from monitoring.monitors import list_monitors
from monitoring.voices import to_compare
from search.analysis.voices import MAX_VOICES, Voice, compare
from workbench.api.voices import Comparison
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.rendering import render_form

router = APIRouter()


@router.get("/voices")
def voices(
    request: Request, service: CurrentService, asked: Annotated[Comparison, Query()]
) -> Response:
    if "since" not in request.query_params:
        asked.since = (datetime.now(service.zone).date() - timedelta(days=6)).isoformat()
    found, fault = [], None
    try:
        if compared := to_compare(service, asked.subject, asked.monitor, asked.q):
            found = compare(service, compared, asked.since, asked.until).voices
    except InputError as error:
        fault = error
    return render_form(
        request,
        "voices.html",
        fault,
        asked=asked,
        monitors=list_monitors(service),
        voices=found,
        most=MAX_VOICES,
        link=_link,
    )


def _link(voice: Voice, **narrower: object) -> str:
    """To the search whose count the figure is."""
    stated = voice.search.model_dump(exclude_defaults=True) | narrower
    if monitor := stated.pop("flags_of", None):
        stated |= {"monitor": monitor, "q": ""}
    return address("/search", **stated)
