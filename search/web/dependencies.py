"""What FastAPI hands to a route, or checks before it runs."""

from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from corpus.errors import InputError
from search.access.callers import Caller
from search.access.users import User, find_user
from search.monitors.saved import find_monitor
from search.service import Service


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service_of)]


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CurrentCaller = Annotated[Caller, Depends(_caller_of)]
"""A released route gives it the default `LOCAL`, for programs that call it as a function."""


def _user_of(service: CurrentService, caller: CurrentCaller) -> User:
    if not caller.is_user:
        raise InputError("This belongs to a user's account. Sign in as a user, or use their token.")
    return find_user(service.store, caller.name)


CurrentUser = Annotated[User, Depends(_user_of)]


async def check_flags_of(request: Request, service: CurrentService) -> None:
    """For the routes that take a search. A mistyped id would pass for a monitor without flags."""
    if monitor_id := request.query_params.get("flags_of"):
        await run_in_threadpool(find_monitor, service, monitor_id)
