"""The route that flags a monitor's stories."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from search.monitors.triage import Flagging, flag_stories
from search.query.flags import Triage
from search.web.dependencies import CurrentCaller, CurrentService

router = APIRouter(tags=["monitors"])


class Flagged(BaseModel):
    triage: dict[str, Triage] = Field(description="By the ids that were sent.")


@router.post("/api/monitors/{monitor_id}/flags")
def flag(
    service: CurrentService, caller: CurrentCaller, monitor_id: str, asked: Flagging
) -> Flagged:
    """Flag, note or assign stories. To list or export them, search with `flags_of` and `flag`."""
    return Flagged(triage=flag_stories(service, monitor_id, caller, asked))
