"""The route that probes ask."""

from fastapi import APIRouter

from search.web.dependencies import CurrentService

router = APIRouter(tags=["service"])


@router.get("/healthz")
def health(service: CurrentService) -> dict[str, str]:
    """200 when searches can be served, and 503 otherwise."""
    probe = {"size": 0, "track_total_hits": False}
    service.snapshots.read_latest(lambda snapshot: snapshot.search(probe))
    return {"status": "ok"}
