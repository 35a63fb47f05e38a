"""The audit log: who changed what, when, and how that ended.

An entry is stored before its act, so that no crash can hide one, and again with the outcome.
"""

import logging
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal, Self, TypeVar

from pydantic import Field, ValidationError

from accounts.callers import Caller
from accounts.users import id_of
from corpus.errors import InputError
from engine.connection import Json
from engine.editing import Stale
from engine.errors import EngineError, SnapshotLost
from engine.records import Record, Records
from engine.store import Store
from phrases import edited
from phrases.fields import Said

Outcome = Literal["done", "failed", "unfinished"]
T = TypeVar("T")

_MAX_DETAIL_CHARS = 300
_MOST_CALLERS = 10_000

_log = logging.getLogger("tingchao.audit")


class Entry(Record):
    KIND = "audit"

    at: datetime
    by: str
    action: str
    details: dict[str, str] = Field(default_factory=dict)
    article_ids: list[str] = Field(default=[], description="The first few that it concerns.")
    outcome: Outcome = Field(
        default="done", description="`unfinished` is running, or was stopped on its way."
    )
    counts: dict[str, int] = Field(
        default={}, description="What it did. Unless it is `done`, at least that."
    )
    error: Said | None = Field(default=None, description="Why it failed.")


class Change:
    """An act under way. As a context, it ends with its block."""

    def __init__(
        self,
        store: Store,
        caller: Caller,
        action: str,
        details: Mapping[str, object],
        article_ids: tuple[str, ...] = (),
    ) -> None:
        """Raises the engine's own error if the entry cannot be stored. The act must not follow."""
        self.by = caller.name
        self._records, self._is_void = Records(store, Entry), False
        self._entry = Entry(
            id=secrets.token_hex(10),
            at=datetime.now(UTC),
            by=self.by,
            action=action,
            article_ids=list(article_ids),
            outcome="unfinished",
        )
        self.describe(**details)

    def describe(self, /, **details: object) -> None:
        """Stored at once, so it belongs before the act."""
        told = {name: _short(each) for name, each in details.items() if each not in (None, "")}
        self._entry = self._entry.but(details=self._entry.details | told)
        self._records.append(self._entry)

    def count(self, **counts: int) -> None:
        """So far. Stored with the outcome."""
        self._entry = self._entry.but(counts=self._entry.counts | counts)

    def total(self, **counts: int) -> None:
        """All that the act has done. If that is nothing, it leaves no entry."""
        self.count(**counts)
        if not any(counts.values()):
            self.changed_nothing()

    def changed_nothing(self) -> None:
        self._is_void = True

    def made(self, result: T) -> T:
        """For an act that returns None where it finds nothing to do."""
        if result is None:
            self.changed_nothing()
        return result

    def end(self, outcome: Outcome, error: str | None = None) -> None:
        """Never raises, which would hide what the act did, or why it failed."""
        entry = self._entry.but(outcome=outcome, error=error and edited(error, _short))
        try:
            if self._is_void:
                self._records.remove(entry.id)
            else:
                self._records.append(entry)
        except EngineError as fault:
            _log.error("No outcome in the audit log: %s (%s)", entry.model_dump_json(), fault)

    def refuse(self, reason: str | None = None) -> None:
        """Bad input leaves no entry, unless something had been done by then."""
        if not any(self._entry.counts.values()):
            self.changed_nothing()
        self.end("failed", reason)

    def stopped_by(self, error: BaseException) -> None:
        if isinstance(error, InputError | Stale | ValidationError | SnapshotLost):
            self.refuse(str(error))
        elif isinstance(error, EngineError | OSError):
            self.end("failed", str(error))
        elif isinstance(error, Exception):
            self.end("failed", type(error).__name__)  # A bug's message may hold anything.
        else:
            self.end("unfinished")  # By Ctrl-C, or because the service stops.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self.end("done")
        else:
            self.stopped_by(error)


def entries(
    store: Store, size: int, by: str = "", action: str = "", before: str = ""
) -> list[Entry]:
    """Newest first. `before` is the id of the last entry of the page before."""
    records = Records(store, Entry)
    records.refresh()
    filters: list[Json] = [{"term": {"action": action}}] if action else []
    if by.strip():
        filters.append({"terms": {"by": _spellings(store, by)}})
    if last := records.get(before):
        at = last.at.isoformat(timespec="milliseconds")
        tied = [{"term": {"at": at}}, {"range": {"id": {"lt": last.id}}}]
        older = [{"range": {"at": {"lt": at}}}, {"bool": {"filter": tied}}]
        filters.append({"bool": {"should": older}})
    return records.page([{"at": "desc"}, {"id": "desc"}], size, query={"bool": {"filter": filters}})


def _spellings(store: Store, name: str) -> list[str]:
    """As the log has them. The user may be gone, or have been added again in another case."""
    if not store.is_used(Entry.KIND):
        return []
    body = {"size": 0, "aggs": {"by": {"terms": {"field": "by", "size": _MOST_CALLERS}}}}
    callers = store.engine.search(store.index(Entry.KIND), body)["aggregations"]["by"]["buckets"]
    return [each["key"] for each in callers if id_of(each["key"]) == id_of(name)]


def _short(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # A file's name need not be valid text.
    text = text.encode(errors="replace").decode()
    return text if len(text) <= _MAX_DETAIL_CHARS else f"{text[:_MAX_DETAIL_CHARS]}…"
