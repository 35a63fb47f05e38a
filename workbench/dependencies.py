"""What FastAPI hands to a route, or checks before it runs."""

from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.concurrency import run_in_threadpool

from accounts.callers import Caller
from accounts.users import User, find_user
from corpus.errors import InputError
from engine.editing import AsRead
from monitoring.monitors import find_monitor
from phrases import say
from search.service import Service


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service_of)]


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CurrentCaller = Annotated[Caller, Depends(_caller_of)]


def _user_of(service: CurrentService, caller: CurrentCaller) -> User:
    if not caller.is_user:
        raise InputError(say("account_error.needs_user"))
    return find_user(service.store, caller.name)


CurrentUser = Annotated[User, Depends(_user_of)]


async def _version_read(
    version: Annotated[
        str | None,
        Query(min_length=1, description="As you read it. After an edit since, the answer is 409."),
    ] = None,
) -> AsRead:
    return AsRead(version or "")


VersionRead = Annotated[AsRead, Depends(_version_read)]


async def check_flags_of(request: Request, service: CurrentService) -> None:
    """For the routes that take a search. A mistyped id would pass for a monitor without flags."""
    if monitor_id := request.query_params.get("flags_of"):
        await run_in_threadpool(find_monitor, service, monitor_id)
