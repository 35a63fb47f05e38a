"""Enters a request's change in the audit log before its route runs, and the outcome after."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, params
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts.audit import Change
from monitoring.changes import changing

# The fields that say what was changed. Any other may hold a secret or a whole article.
_TELLING = frozenset(
    {"id", "ids", "name", "label", "role", "q", "tone", "file", "source", "author", "words"}
    | {
        "flag",
        "assignee",
        "kind",
        "field",
        "recipients",
        "url",
        "tier",
        "platform",
        "risk",
        "aliases",
    }
)
_IDS_NAMED = 20
_MOST_VALUES = 100


async def begin_change(request: Request, action: str) -> None:
    details: dict[str, list[object]] = {}
    # A name's first value is put into words, so none that the route ignores may come first.
    fields = [*await _body_fields(request), *request.query_params.multi_items()]
    for name, value in [*request.path_params.items(), *filter(_is_telling, fields)]:
        shown = value.filename if isinstance(value, UploadFile) else value
        details.setdefault(name, []).extend(shown if isinstance(shown, list) else [shown])
    if action == "other":
        details["route"] = [f"{request.method} {request.scope['route'].path}"]
    told = {name: values[:_MOST_VALUES] for name, values in details.items()}
    store, caller = request.app.state.service.store, request.state.caller
    request.state.change = await run_in_threadpool(lambda: changing(store, action, caller, **told))


async def _current_change(request: Request) -> Change:
    change: Change = request.state.change
    return change


CurrentChange = Annotated[Change, Depends(_current_change)]


def take_change(request: Request) -> Change | None:
    """Whoever takes it gives it its outcome."""
    change, request.state.change = getattr(request.state, "change", None), None
    return change


async def fail_change(request: Request, error: Exception) -> None:
    if not (change := take_change(request)):
        return
    if isinstance(error, HTTPException | RequestValidationError):
        await run_in_threadpool(change.refuse)
    else:
        await run_in_threadpool(change.stopped_by, error)


@dataclass(frozen=True)
class WithOutcomes:
    """Ends a change before its answer leaves. A form with an error tells so by its status."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope)

        async def send_after_outcome(message: Message) -> None:
            if message["type"] == "http.response.start" and (change := take_change(request)):
                if 400 <= (status := message["status"]) < 500:
                    await run_in_threadpool(change.refuse)
                else:
                    await run_in_threadpool(change.end, "done" if status < 400 else "failed")
            await send(message)

        try:
            await self.app(scope, receive, send_after_outcome)
        except Exception as error:
            await fail_change(request, error)
            raise


def _is_telling(field: tuple[str, object]) -> bool:
    name, value = field
    return bool(value) and (name in _TELLING or name.endswith(("_id", "_ids")))


async def _body_fields(request: Request) -> Iterable[tuple[str, object]]:
    """FastAPI has parsed the body by now, and kept the result."""
    if not (field := request.scope["route"].body_field):
        return ()
    if isinstance(field.field_info, params.Form):
        return (await request.form()).multi_items()
    with suppress(ValueError, RecursionError):
        match await request.json():
            case dict(fields):
                return fields.items()
            case list(items):
                ids = [each.get("id") for each in items[:_IDS_NAMED] if isinstance(each, dict)]
                return [("ids", [*filter(None, ids)])]
    return ()
