"""A request's parameters: any id may stand in a path, and one that is ignored is reported.

Routes are matched on the decoded path. There the id `a%2Fcopies` looks like the copies of `a`,
and a pattern stops at a line break, so that `a%0A` would name the article `a`.

Unreported, a misspelt filter would give the whole index, and look like an answer.
"""

from dataclasses import dataclass
from difflib import get_close_matches
from urllib.parse import quote, unquote, unquote_to_bytes

import orjson
from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Stands for the `id` parameter. Browsers resolve `..` in a path, and some proxies decode `%2F`.
_PLACEHOLDER = "-"
_ESCAPED = "tingchao.escaped_path"


@dataclass(frozen=True)
class EscapedPaths:
    """Has the API's routes matched on a path whose segments are still escaped."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (raw_path := scope.get("raw_path") or b"").startswith(b"/api/"):
            segments = (quote(unquote_to_bytes(each), safe="") for each in raw_path.split(b"/"))
            scope.update({"path": "/".join(segments), _ESCAPED: True})
        await self.app(scope, receive, send)


async def unescape_ids(request: Request) -> None:
    """A dependency of every route, which runs before the route's parameters are read."""
    if request.scope.get(_ESCAPED):
        for name, value in request.path_params.items():
            if value == _PLACEHOLDER:
                request.path_params[name] = request.query_params.get("id", value)
            elif isinstance(value, str):
                request.path_params[name] = unquote(value)


_MAX_NAMED = 10
_MAX_NAME_CHARS = 40


async def note_unknown_parameters(request: Request) -> None:
    """A dependency of every route."""
    if not (request.scope["query_string"] and request.scope["path"].startswith("/api/")):
        return
    fields = get_flat_params(request.scope["route"].dependant)
    known = [each.alias for each in fields if not isinstance(each.field_info, params.Path)]
    if "-" in request.scope["path"].split("/"):
        known.append("id")  # It stands in for an id that a path cannot hold.
    unknown = [name[:_MAX_NAME_CHARS] for name in request.query_params if name not in known]
    request.state.ignored = {name: _warning(name, known) for name in unknown[:_MAX_NAMED]}


def _warning(name: str, known: list[str]) -> str:
    guesses = [f" Did you mean {each}?" for each in get_close_matches(name.lower(), known, 1)]
    return f"The unknown parameter {name} was ignored.{''.join(guesses)}"


@dataclass(frozen=True)
class WithWarnings:
    """Adds them to a JSON object's `warnings`. A header names them too, for files."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: Message = {}
        body = bytearray()

        async def send_with_warnings(message: Message) -> None:
            ignored = scope.get("state", {}).get("ignored")
            if ignored and message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["tingchao-ignored-parameters"] = ",".join(map(quote, ignored))
                if headers.get("content-type") == "application/json" and message["status"] != 204:
                    held.update(message)
                    return
            if not held:
                await send(message)
                return
            body.extend(message.get("body", b""))
            if not message.get("more_body"):
                answer = _with(bytes(body), list(ignored.values()))
                MutableHeaders(scope=held)["content-length"] = str(len(answer))
                await send(held)
                await send({**message, "body": answer})

        await self.app(scope, receive, send_with_warnings)


def _with(body: bytes, warnings: list[str]) -> bytes:
    if not body.startswith(b"{"):
        return body
    answer = orjson.loads(body)
    return orjson.dumps(answer | {"warnings": [*answer.get("warnings", ()), *warnings]})
