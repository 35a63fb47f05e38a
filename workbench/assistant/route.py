"""`/mcp`, a route like any other: the guard has admitted its caller."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import JSONResponse

from workbench.dependencies import CurrentCaller, CurrentService
from workbench.problems import Problem

PATH = "/mcp"
_REFUSED = -32000  # JSON-RPC leaves this code to the server.

router = APIRouter(include_in_schema=False)


async def _body_of(request: Request) -> bytes:
    return await request.body()


@router.post(PATH)
def exchange(
    service: CurrentService, caller: CurrentCaller, message: Annotated[bytes, Depends(_body_of)]
) -> Response:
    from workbench.assistant.protocol import Exchange

    return Exchange(service, caller, message)


def refusal(problem: Problem) -> Response:
    """As a JSON-RPC error, whose message a client shows."""
    error = {"code": _REFUSED, "message": problem.detail}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, problem.status)
