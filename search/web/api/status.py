"""The route that tells how the installation is doing."""

from fastapi import APIRouter

from indexer.status import Status, status_of
from search.web.dependencies import CurrentService

router = APIRouter(tags=["service"])


@router.get("/api/status")
def status(service: CurrentService) -> Status:
    """What is stored, how far an upgrade is, and each job's last run."""
    return status_of(service.store)
