"""Routes for past splits and merges."""

from typing import Annotated

from fastapi import APIRouter, Query

from indexer.decisions import undo_decision
from search.stories.decisions import (
    MAX_SKIPPED,
    PastDecision,
    PastDecisions,
    described,
    past_decisions,
)
from search.web.dependencies import CurrentService

router = APIRouter(prefix="/api/decisions", tags=["stories"])


@router.get("")
def list_decisions(
    service: CurrentService,
    size: Annotated[int, Query(ge=1, le=100)] = 20,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> PastDecisions:
    """Splits and merges, newest first."""
    return past_decisions(service, size, skip)


@router.post("/{decision_id}/undo")
def undo(service: CurrentService, decision_id: str) -> PastDecision:
    """Leave the stories as they would be had this decision never been made."""
    return described(service, [undo_decision(service.store, decision_id)])[0]
