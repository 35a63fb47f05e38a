"""The import page. Its script posts the file once for each preview, and once to import it."""

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from indexer.files import ARTICLE_COLUMNS
from search.web.api.imports import Uploaded
from search.web.dependencies import CurrentService
from search.web.guard import MAX_UPLOAD_BYTES
from search.web.pages.rendering import html_of, render

router = APIRouter()


@router.get("/import")
def form(request: Request) -> Response:
    return render(request, "import.html", max_bytes=MAX_UPLOAD_BYTES)


@router.post("/import/preview")
def preview(request: Request, service: CurrentService, upload: Uploaded) -> Response:
    found = upload.preview(service)
    fields = [*ARTICLE_COLUMNS.names, "extra"]
    return render(request, "parts/preview.html", preview=found, fields=fields, chosen=upload.map)


@router.post("/import/run")
def run(request: Request, service: CurrentService, upload: Uploaded) -> Response:
    """Each line is the HTML of a status, as a JSON string."""
    parts = (html_of(request, "parts/imported.html", status=each) for each in upload.run(service))
    lines = (orjson.dumps(part) + b"\n" for part in parts)
    return StreamingResponse(lines, media_type="application/x-ndjson")
