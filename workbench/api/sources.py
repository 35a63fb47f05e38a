"""Routes for every kind of source: subscriptions, watched folders and Kafka topics."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from indexer.history.set_aside import clear_set_aside, set_aside_lines
from indexer.intake.sources import overview
from indexer.intake.sources.overview import SourceStatus
from indexer.intake.sources.records import find_source
from workbench.dependencies import CurrentCaller, CurrentService

router = APIRouter(prefix="/api/sources", tags=["sources"])


class SourceList(BaseModel):
    sources: list[SourceStatus]


@router.get("")
def list_sources(service: CurrentService, caller: CurrentCaller) -> SourceList:
    """Every source with its last success, last error and recent articles."""
    with_paths = caller.is_at_least("analyst")
    return SourceList(sources=overview.list_sources(service.store, with_paths=with_paths))


@router.get("/{source_id}")
def get_source(service: CurrentService, caller: CurrentCaller, source_id: str) -> SourceStatus:
    source = find_source(service.store, source_id)
    return overview.status_of(service.store, source, with_paths=caller.is_at_least("analyst"))


@router.delete("/{source_id}", status_code=204)
def remove_source(service: CurrentService, source_id: str) -> None:
    """Its articles stay. A folder or a topic that is still being read comes back."""
    overview.remove_source(service.store, source_id)


@router.get("/{source_id}/rejects", response_class=StreamingResponse)
def download_rejects(service: CurrentService, source_id: str) -> StreamingResponse:
    """What was set aside, as JSON Lines with each reason in a comment. Mend it and import it."""
    source = find_source(service.store, source_id)
    return StreamingResponse(
        set_aside_lines(service.store, source.id),
        media_type="application/x-ndjson",
        headers={"content-disposition": f'attachment; filename="{source.id}.rejects.jsonl"'},
    )


@router.delete("/{source_id}/rejects", status_code=204)
def clear_rejects(service: CurrentService, source_id: str) -> None:
    clear_set_aside(service.store, find_source(service.store, source_id).id)
