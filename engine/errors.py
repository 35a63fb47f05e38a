"""What can go wrong with the engine, named for what the caller can do about it."""

import re
from collections.abc import Mapping
from typing import Any

from phrases import say


class EngineError(Exception):
    """The message is fit to show to a user: it says what to do and holds no secret."""


class EngineUnavailable(EngineError):
    """The engine is down, starting or overloaded. The same request may work later."""


class IncompleteResult(EngineUnavailable):
    """A search timed out or lost a shard, so its hits are not the whole answer."""


class ShardUnavailable(EngineUnavailable):
    """The node that held a shard is gone, or the shard is not ready yet."""


class DiskFull(EngineError):
    """Writes are blocked until someone frees space. Retrying cannot help."""


class SnapshotLost(EngineError):
    """The point in time behind a search has expired or was closed."""

    def __init__(self) -> None:
        super().__init__(say("search_error.expired"))


class IncompatibleData(EngineError):
    """An index was written in a format that this release does not know."""


class EngineRejected(EngineError):
    """The engine understood a request and refused it."""

    def __init__(self, message: str, status: int, kind: str) -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class TooManyClauses(EngineRejected):
    """A query, or what the engine expanded it to, is over the engine's limit."""


class RequestTooLarge(EngineRejected):
    """The engine, or a proxy in front of it, limits the size of a request."""

    def __init__(self, what: str = "A request", advice: str = "Raise that limit.") -> None:
        super().__init__(
            say("engine_error.too_large", what=what, advice=advice),
            413,
            "",
        )


_DISK_FULL_SIGNS = ("flood-stage", "read-only-allow-delete", "No space left on device")
_CLAUSE_LIMIT = re.compile(r"maxClauseCount|too.many.(nested.)?clauses")
_SNAPSHOT_LOST_SIGNS = ("search_context_missing_exception", "No search context found")
_LOST_SHARD_SIGNS = (
    "no_shard_available_action_exception",
    "node_not_connected_exception",
    "node_disconnected_exception",
    "node_closed_exception",
    "illegal_index_shard_state_exception",
)
# A point in time or a scroll names a node that has left the cluster.
_LOST_NODE = re.compile(r"no node found for id|node \[[\w-]+\] is not available")
_PASSING_STATUSES = (429, 502, 503, 504)
# Elasticsearch names the missing privilege last, after the user's roles and the indexes.
_MAX_REASON_CHARS = 1000


def error_for(status: int, error: Any) -> EngineError:
    """Classify the `error` member of a response or of a bulk item."""
    kind, reason = _root_cause(error)
    # Engines nest causes differently, so the signs are looked for in all of it.
    # The answer for a missing document is no error, and repeats an id that anyone may choose.
    whole = "" if status == 404 and not kind else str(error)
    if any(sign in whole for sign in _DISK_FULL_SIGNS):
        return DiskFull(say("engine_error.disk_full"))
    if any(sign in whole for sign in _SNAPSHOT_LOST_SIGNS):
        return SnapshotLost()
    # With no shard to ask, a search has no shard's failure to give as its cause.
    shards_missing = status == 503 and kind == "search_phase_execution_exception"
    if shards_missing or _LOST_NODE.search(whole) or any(s in whole for s in _LOST_SHARD_SIGNS):
        return ShardUnavailable(say("engine_error.shards_missing", kind=kind))
    if status in _PASSING_STATUSES:
        return EngineUnavailable(say("engine_error.busy", reason=reason))
    if status == 413:
        return RequestTooLarge()
    if status == 401:  # Its reason may repeat what was sent.
        return _refused_credentials(kind)
    is_too_broad = _CLAUSE_LIMIT.search(whole)
    if status == 403 and not is_too_broad:
        reason = f"{reason.rstrip('.;')}. {_advice_when_forbidden(kind)}"
    message = say("engine_error.refused", status=status, reason=reason)
    return (TooManyClauses if is_too_broad else EngineRejected)(message, status, kind)


def _refused_credentials(kind: str) -> EngineRejected:
    if kind == "node_secret_required":
        return EngineRejected(
            say("engine_error.node_secret"),
            401,
            kind,
        )
    return EngineRejected(
        say("engine_error.credentials"),
        401,
        kind,
    )


def _advice_when_forbidden(kind: str) -> str:
    if kind.endswith("_block_exception"):
        return "Free some disk space on its nodes, or lift the block if someone has set it."
    return "Give the user the privileges that docs/clusters.md lists."


def _root_cause(error: Any) -> tuple[str, str]:
    if not isinstance(error, Mapping):
        return "", str(error)[:_MAX_REASON_CHARS]
    cause = (error.get("root_cause") or [error])[0]
    # What stands in front of Amazon's engine answers with a message, in either spelling.
    reason = next(filter(None, map(cause.get, ("reason", "Message", "message", "type"))), cause)
    return cause.get("type", ""), str(reason)[:_MAX_REASON_CHARS]
