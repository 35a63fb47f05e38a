"""Puts each change that a request has made in the audit log."""

from collections.abc import Iterable
from contextlib import suppress

from fastapi import Request, params
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from corpus.errors import NotFound
from search.access import audit
from search.monitors.saved import find_monitor

# The fields that say what was changed. Any other may hold a secret or a whole article.
_TELLING = frozenset(
    {"id", "ids", "name", "label", "role", "q", "tone", "file", "source", "author", "words"}
    | {"flag", "assignee", "kind"}
)
_IDS_NAMED = 20


async def expect_change(request: Request, action: str) -> None:
    details: dict[str, list[object]] = {}
    if monitor_id := request.path_params.get("monitor_id"):
        # Its id says nothing to a reader, least of all once the monitor is deleted.
        with suppress(NotFound):
            monitor = await run_in_threadpool(find_monitor, request.app.state.service, monitor_id)
            details["monitor"] = [monitor.plan.name]
    fields = [*request.query_params.multi_items(), *await _body_fields(request)]
    for name, value in [*request.path_params.items(), *filter(_is_telling, fields)]:
        shown = value.filename if isinstance(value, UploadFile) else value
        details.setdefault(name, []).extend(shown if isinstance(shown, list) else [shown])
    if action == "other":
        details["route"] = [f"{request.method} {request.scope['route'].path}"]
    request.state.change = (action, details)


def add_details(request: Request, **details: object) -> None:
    """What only the route can tell about its change."""
    _, known = request.state.change
    known.update(details)


async def note_change(request: Request) -> None:
    """For a request that has succeeded."""
    if change := getattr(request.state, "change", None):
        store = request.app.state.service.store
        await run_in_threadpool(audit.note, store, request.state.caller, *change)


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
