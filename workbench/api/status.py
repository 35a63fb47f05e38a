"""Routes that tell people and probes how the installation is doing."""

from fastapi import APIRouter

from indexer.upkeep.status import Status, status_of
from workbench.dependencies import CurrentService

router = APIRouter(tags=["service"])


@router.get("/api/status")
def status(service: CurrentService) -> Status:
    """What is stored, how far an upgrade is, and each job's last run."""
    return status_of(service.store)


@router.get("/healthz")
def health(service: CurrentService) -> dict[str, str]:
    """200 when searches can be served, and 503 otherwise."""
    probe = {"size": 0, "track_total_hits": False}
    service.snapshots.read_latest(lambda snapshot: snapshot.search(probe))
    return {"status": "ok"}
