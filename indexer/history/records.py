"""An import as it is stored: who, when, which file, how it was read, and the counts."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from corpus.errors import NotFound
from engine.records import Record, Records
from engine.store import Store
from phrases import say

Way = Literal["command", "upload", "api", "folder", "subscription", "kafka"]
State = Literal["unfinished", "finished", "undoing", "undone", "expired"]

BY_HAND: tuple[Way, ...] = ("command", "upload")
IN_FORCE: tuple[State, ...] = ("unfinished", "finished")
_HEIRS_NAMED = 20
_HOST_AND_PATH = re.compile(r"([a-z0-9_.:\[\]-]+)/[!-~]*")


class Undo(BaseModel):
    by: str
    at: datetime
    removed: int = 0
    restored: int = 0
    kept: int = Field(default=0, description="Articles that stay, since other imports held them.")
    kept_by: list[str] = Field(default=[], description="The ids of up to 20 of those imports.")
    counted_to: int = Field(default=-1, description="The key of the last article in those counts.")

    def counting(
        self, removed: Sequence[int], restored: Sequence[int], heirs: Mapping[int, str]
    ) -> Self:
        """Takes articles' keys, which come in order. A step that is repeated counts once."""
        counts = {
            "removed": self.removed + sum(key > self.counted_to for key in removed),
            "restored": self.restored + sum(key > self.counted_to for key in restored),
            "kept": self.kept + sum(key > self.counted_to for key in heirs),
            "kept_by": list(dict.fromkeys([*self.kept_by, *heirs.values()]))[:_HEIRS_NAMED],
            "counted_to": max([self.counted_to, *removed, *restored, *heirs]),
        }
        return self.model_copy(update=counts)


class ImportRecord(Record):
    KIND = "imports"

    way: Way
    name: str = Field(default="", description="Of the files, the subscription or the topic.")
    by: str = Field(default="", description="Empty for what is collected unattended.")
    at: datetime
    written_at: datetime = Field(description="Of its last batch.")
    state: State = Field(description="`unfinished` is running, or was stopped on its way.")
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    blocked: int = 0
    options: dict[str, str] = Field(default={}, description="Those that were given.")
    columns: dict[str, str] = Field(default={}, description="The field that each one filled.")
    notes: list[dict[str, str]] = Field(default=[], description="The first 20, in `zh` and `en`.")
    undo: Undo | None = None

    @model_validator(mode="after")
    def _quoting_no_address(self) -> Self:
        """Format 2 named a feed's first poll by its address. The feed may be gone by now."""
        if self.way == "subscription" and (address := _HOST_AND_PATH.fullmatch(self.name)):
            self.name = address[1]
        return self

    @property
    def can_be_undone(self) -> bool:
        return self.state in (*IN_FORCE, "undoing")

    def undoable_until(self, days: int) -> datetime | None:
        return self.written_at + timedelta(days) if self.can_be_undone else None

    def counting(self, counts: Mapping[str, int]) -> Self:
        return self.but(**{name: getattr(self, name) + more for name, more in counts.items()})


def find_import(store: Store, import_id: str) -> ImportRecord:
    if record := Records(store, ImportRecord).get(import_id):
        return record
    raise NotFound(say("import_error.missing", id=import_id[:100]))


def past_imports(
    store: Store, size: int, skip: int = 0, way: Way | None = None
) -> tuple[list[ImportRecord], int]:
    """Newest first, and how many there are."""
    records, query = Records(store, ImportRecord), {"term": {"way": way}} if way else None
    records.refresh()
    return records.page([{"at": "desc"}, "id"], size, skip, query), records.count(query)
