"""What FastAPI hands to a route."""

from typing import Annotated

from fastapi import Depends, Request

from search.service import Service


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service_of)]
