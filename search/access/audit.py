"""The audit log: who changed what, and when."""

import logging
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import Field

from engine.connection import Json
from engine.errors import EngineError
from engine.records import Record, Records
from engine.store import Store
from search.access.callers import Caller

_MAX_DETAIL_CHARS = 300

_log = logging.getLogger("tingchao.audit")


class Entry(Record):
    KIND = "audit"

    at: datetime
    by: str
    action: str
    details: dict[str, str] = Field(default_factory=dict)


def note(store: Store, caller: Caller, action: str, details: Mapping[str, object]) -> None:
    """Never raises, since the change has been made. The log gets what the engine refuses."""
    entry = Entry(
        id=secrets.token_hex(10),
        at=datetime.now(UTC),
        by=caller.name,
        action=action,
        details={name: _short(each) for name, each in details.items() if each not in (None, "")},
    )
    try:
        Records(store, Entry).append(entry)
    except EngineError as error:
        _log.error("Not in the audit log: %s (%s)", entry.model_dump_json(), error)


def entries(
    store: Store, size: int, by: str = "", action: str = "", before: str = ""
) -> list[Entry]:
    """Newest first. `before` is the id of the last entry of the page before."""
    records = Records(store, Entry)
    records.refresh()
    filters: list[Json] = [{"term": {f: v}} for f, v in (("by", by), ("action", action)) if v]
    if last := records.get(before):
        at = last.at.isoformat(timespec="milliseconds")
        tied = [{"term": {"at": at}}, {"range": {"id": {"lt": last.id}}}]
        older = [{"range": {"at": {"lt": at}}}, {"bool": {"filter": tied}}]
        filters.append({"bool": {"should": older}})
    return records.page([{"at": "desc"}, {"id": "desc"}], size, query={"bool": {"filter": filters}})


def _short(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # A file's name need not be valid text.
    text = text.encode(errors="replace").decode()
    return text if len(text) <= _MAX_DETAIL_CHARS else f"{text[:_MAX_DETAIL_CHARS]}…"
