"""Routes that list past imports and undo them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from indexer.history.records import ImportRecord, Way, find_import, past_imports
from indexer.history.undoing import articles_standing, undo_import
from search.service import Service
from search.web.dependencies import CurrentCaller, CurrentService

MAX_SKIPPED = 9_000

router = APIRouter(prefix="/api/imports", tags=["imports"])


class PastImport(ImportRecord):
    undoable: bool
    undo_until: datetime | None = Field(description="After this, clean-up lets it expire.")

    @classmethod
    def of(cls, record: ImportRecord, service: Service) -> "PastImport":
        until = record.undoable_until(service.undo_days)
        return cls(**dict(record), undoable=record.can_be_undone, undo_until=until)


class ImportDetails(PastImport):
    standing: int = Field(description="Articles that are still as it wrote them.")


class PastImports(BaseModel):
    imports: list[PastImport]
    total: int


@router.get("")
def list_imports(
    service: CurrentService,
    size: Annotated[int, Query(ge=1, le=1_000)] = 100,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
    way: Way | None = None,
) -> PastImports:
    """Newest first."""
    records, total = past_imports(service.store, size, skip, way)
    return PastImports(imports=[PastImport.of(each, service) for each in records], total=total)


@router.get("/{import_id}")
def get_import(service: CurrentService, import_id: str) -> ImportDetails:
    past = PastImport.of(find_import(service.store, import_id), service)
    return ImportDetails(**dict(past), standing=articles_standing(service.store, import_id))


@router.post("/{import_id}/undo")
def undo(service: CurrentService, caller: CurrentCaller, import_id: str) -> PastImport:
    """Remove what it added and put back what it replaced. Later edits stay. Safe to repeat."""
    return PastImport.of(undo_import(service.store, import_id, caller.name), service)
