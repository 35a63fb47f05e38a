"""The pages about the service itself: its status, the analysts' guide and the API reference.

The guide is `docs/guide.zh.md`, and the reference is made from the OpenAPI document. Neither needs
a script or another host.
"""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from markdown_it import MarkdownIt
from markupsafe import Markup

from indexer.upkeep.status import status_of
from workbench.dependencies import CurrentService
from workbench.pages.shared.rendering import render

router = APIRouter()

# A wheel carries a copy beside this module. A checkout has only the original.
_PACKED = Path(__file__).with_name("docs")
_DOCS = _PACKED if _PACKED.is_dir() else Path(__file__).parents[2] / "docs"


@router.get("/status")
def status(request: Request, service: CurrentService) -> Response:
    return render(request, "status.html", status=status_of(service.store))


@router.get("/docs")
def reference(request: Request) -> Response:
    return render(request, "reference.html", spec=request.app.openapi())


@router.get("/guide")
def guide(request: Request) -> Response:
    text = (_DOCS / "guide.zh.md").read_text(encoding="utf-8")
    return render(request, "guide.html", guide=Markup(MarkdownIt("js-default").render(text)))


@router.get("/guide/{name}")
def picture(name: str) -> Response:
    pictures = {file.name: file for file in (_DOCS / "guide").iterdir()}
    if name not in pictures:
        raise HTTPException(404)
    return FileResponse(pictures[name])
