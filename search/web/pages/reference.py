"""The API reference, made from the OpenAPI document. It needs no script and no other host."""

from fastapi import APIRouter, Request, Response

from search.web.pages.rendering import render

router = APIRouter()


@router.get("/docs")
def reference(request: Request) -> Response:
    return render(request, "reference.html", spec=request.app.openapi())
