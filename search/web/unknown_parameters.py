"""Tells an API client of each parameter that its route ignored.

A misspelt filter would otherwise give the whole index, and look like an answer.
"""

from dataclasses import dataclass
from difflib import get_close_matches
from urllib.parse import quote

import orjson
from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
