"""The pages that import a file, list past imports and undo one."""

from typing import Annotated, Literal, get_args

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from engine.records import Records
from indexer.files import ARTICLE_COLUMNS
from indexer.files.column_names import column_name
from indexer.history.records import ImportRecord, Way
from indexer.intake.previews import PREVIEWED_ROWS
from monitoring.changes import undo_counting
from workbench.api.imports import MAX_SKIPPED, Uploaded, get_import, list_imports
from workbench.auditing import CurrentChange
from workbench.bodies import MAX_UPLOAD_BYTES
from workbench.dependencies import CurrentService
from workbench.pages.shared.language import language_of
from workbench.pages.shared.rendering import html_of, redirect, render

router = APIRouter()


@router.get("/import")
def form(request: Request) -> Response:
    return render(request, "import.html", max_bytes=MAX_UPLOAD_BYTES)


@router.post("/import/preview")
def preview(request: Request, service: CurrentService, upload: Uploaded) -> Response:
    found = upload.preview(service, language_of(request))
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
def run(request: Request, upload: Uploaded) -> Response:
    """Each line is the HTML of a status, as a JSON string."""
    parts = (
        html_of(request, "parts/imported.html", status=each, column_name=column_name)
        for each in upload.run(request, language_of(request))
    )
    lines = (orjson.dumps(part) + b"\n" for part in parts)
    return StreamingResponse(lines, media_type="application/x-ndjson")


_PAGE_SIZE = 30


@router.get("/imports")
def listing(
    request: Request,
    service: CurrentService,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
    way: Way | Literal[""] = "",
) -> Response:
    past = list_imports(service, _PAGE_SIZE, skip, way or None)
    has_next = skip + _PAGE_SIZE < min(past.total, MAX_SKIPPED)
    paging = {"skip": skip, "size": _PAGE_SIZE, "has_next": has_next}
    return render(request, "imports.html", past=past, way=way, ways=get_args(Way), **paging)


@router.get("/imports/{import_id}")
def details(request: Request, service: CurrentService, import_id: str) -> Response:
    past = get_import(service, import_id)
    heirs = Records(service.store, ImportRecord).get_all(past.undo.kept_by if past.undo else [])
    return render(request, "past_import.html", past=past, heirs=heirs.values())


@router.post("/imports/{import_id}/undo")
def undo(service: CurrentService, change: CurrentChange, import_id: str) -> Response:
    return redirect(f"/imports/{undo_counting(service.store, import_id, change).id}")
