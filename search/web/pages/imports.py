"""The import page. Its script posts a file once for each preview, and once to import it."""

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from corpus.errors import InputError
from indexer.files import ARTICLE_COLUMNS
from indexer.files.messages import cause_of, column_name, worded
from indexer.intake.previews import PREVIEWED_ROWS
from search.web.api.imports import Uploaded
from search.web.dependencies import CurrentService
from search.web.guard import MAX_UPLOAD_BYTES
from search.web.pages.language import language_of
from search.web.pages.rendering import html_of, render

router = APIRouter()


@router.get("/import")
def form(request: Request) -> Response:
    return render(request, "import.html", max_bytes=MAX_UPLOAD_BYTES)


@router.post("/import/preview")
def preview(request: Request, service: CurrentService, upload: Uploaded) -> Response:
    try:
        found = upload.preview(service, language_of(request))
    except InputError as error:
        raise InputError(worded(cause_of(error), language_of(request))) from error
    return render(
        request,
        "parts/preview.html",
        preview=found,
        fields=[*ARTICLE_COLUMNS.names, "extra"],
        chosen=upload.map,
        previewed_rows=PREVIEWED_ROWS,
        column_name=column_name,
    )


@router.post("/import/run")
def run(request: Request, service: CurrentService, upload: Uploaded) -> Response:
    """Each line is the HTML of a status, as a JSON string."""
    parts = (
        html_of(request, "parts/imported.html", status=each, column_name=column_name)
        for each in upload.run(service, language_of(request), request.state.caller.name)
    )
    lines = (orjson.dumps(part) + b"\n" for part in parts)
    return StreamingResponse(lines, media_type="application/x-ndjson")
