"""Routes that delete a search's matches, and that keep the blocklist."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from indexer.writing.blocklist import Block, BlockedField, all_blocks, block, unblock
from search.query.criteria import Search
from search.stories.deleting import Deleted, ToDelete, count_to_delete, delete_counted
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentCaller, CurrentService, check_flags_of

router = APIRouter(prefix="/api", tags=["removing"])


class Confirmed(Search):
    confirmation: str = Field(max_length=100, description="From the count of the same search.")


class Blocked(BaseModel):
    field: BlockedField
    name: str


class Blocks(BaseModel):
    blocklist: list[Block]


@router.get("/deletion", dependencies=[Depends(check_flags_of)])
def count_matches(service: CurrentService, search: Annotated[Search, Query()]) -> ToDelete:
    """What deleting this search's matches would delete. Nothing is changed."""
    return count_to_delete(service, search)


@router.post("/deletion", dependencies=[Depends(check_flags_of)])
def delete_matches(
    service: CurrentService, change: CurrentChange, confirmed: Annotated[Confirmed, Query()]
) -> Deleted:
    """Delete the articles that were counted, for good. 410 if the count is too old."""
    search = Search(**confirmed.model_dump(exclude={"confirmation"}))
    return delete_counted(service, search, confirmed.confirmation, change)


@router.get("/blocklist")
def list_blocks(service: CurrentService) -> Blocks:
    return Blocks(blocklist=all_blocks(service.store))


@router.post("/blocklist", status_code=201)
def add_block(service: CurrentService, caller: CurrentCaller, blocked: Blocked) -> Block:
    """Let in no more articles of this source or author. Those that are stored stay."""
    return block(service.store, blocked.field, blocked.name, caller.name)


@router.delete("/blocklist/{block_id}", status_code=204)
def remove_block(service: CurrentService, block_id: str) -> None:
    unblock(service.store, block_id)
