"""The route that reads a plain question."""

from typing import Annotated

from fastapi import APIRouter, Query

from search.paging.asking import Reading, ask
from search.query.syntax import MAX_QUERY_CHARS
from workbench.dependencies import CurrentService

router = APIRouter(prefix="/api/ask", tags=["search"])


@router.get("")
def read_question(
    service: CurrentService,
    q: Annotated[str, Query(max_length=MAX_QUERY_CHARS, description="A question in Chinese.")],
) -> Reading:
    """The search that a question asks for, and which of its words gave each part."""
    return ask(service, q)
