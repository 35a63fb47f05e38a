"""The search page's downloads. One that fails gives the search page, with what went wrong."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from corpus.errors import InputError
from engine.errors import EngineError
from search.export.files import Format, Headers
from search.export.naming import subject_of
from search.export.results import export
from search.export.topics import export_topics
from search.web.downloads import download, when_whole
from search.web.pages.results import failure_page, topics_in
from search.web.pages.view import CurrentView

router = APIRouter()


@router.get("/search/export/{headers}/{format}")
def export_view(
    request: Request,
    view: CurrentView,
    headers: Headers,
    extension: Annotated[Format, Path(alias="format")],
) -> Response:
    service, asked = view.service, view.asked
    subject = f"{view.monitor.plan.name} {asked.q}" if view.monitor else subject_of(asked)
    try:
        if asked.by == "story":
            kind, pieces = "", export(service, view.search, extension, headers)
        else:
            kind, pieces = "topics", export_topics(topics_in(view), extension, headers)
        return download(service, when_whole(pieces), extension, subject, kind)
    except (InputError, EngineError) as error:
        return failure_page(request, view, error, exporting=True)
