"""The status page."""

from fastapi import APIRouter, Request, Response

from indexer.status import status_of
from search.web.dependencies import CurrentService
from search.web.pages.rendering import render

router = APIRouter()


@router.get("/status")
def status(request: Request, service: CurrentService) -> Response:
    return render(request, "status.html", status=status_of(service.store))
