"""Keeping an import's record up to date while it runs. It is stored before any article is."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from corpus.errors import InputError
from engine.connection import Json
from engine.documents import SharedDocument
from engine.records import Records
from engine.store import Store
from indexer.files import Notice, ReadOptions, Rejection
from indexer.files.columns import Layout
from indexer.history.records import BY_HAND, IN_FORCE, ImportRecord, Way
from indexer.history.set_aside import set_aside
from indexer.valid_text import valid_text
from phrases import say, worded

# What never ends is cut into one import for each such span.
_SPANS: dict[Way, timedelta] = {"folder": timedelta(days=1), "kafka": timedelta(hours=1)}
_REJECTS_AT_ONCE = 1_000
_NOTES_KEPT = 20
_COLUMNS_KEPT = 100
_MAX_TEXT_CHARS = 1_000


class Recording:
    """A file that a person imports always gets a record. The rest do once an undo would care."""

    _record: ImportRecord
    _saved: ImportRecord | None
    _layout: Layout | None

    def __init__(
        self,
        store: Store,
        way: Way,
        name: str = "",
        by: str = "",
        read: ReadOptions | None = None,
        source_id: str = "",
    ) -> None:
        self.found: dict[str, Json | None] = {}
        """The `Write.found` of a write that failed, for when its articles come again."""
        self._source_id = source_id
        self._rejects: list[Rejection] = []
        self._store, self._span = store, _SPANS.get(way)
        self._heading = {"way": way, "name": _storable(name), "by": by}
        self._options = _stated(read) if read else {}
        self._renew()

    @property
    def id(self) -> str | None:
        """None while there is no record."""
        return self._saved.id if self._saved else None

    def begin(self) -> None:
        if self._span and datetime.now(UTC) - self._record.at > self._span:
            self._renew()
        if self._record.way in BY_HAND:
            self._save(self._record)

    def before_writing(self, outcomes: Mapping[Any, int]) -> str:
        """The id to stamp a batch with. Called in the batch's turn, so that no undo misses it."""
        while not self._save(self._record.counting(outcomes)):
            if not self._span:
                raise InputError(say("import_error.undone"))
            self._renew()
        return self._record.id

    def count(self, outcomes: Mapping[Any, int]) -> None:
        self._record = self._record.counting(outcomes)

    def reject(self, rejection: Rejection) -> bool:
        """Keep a row for mending. Returns whether it is time for `save_rejects`."""
        if self._record.way == "upload":  # It was read from a temporary copy.
            rejection = replace(rejection, place=rejection.place._replace(file=self._record.name))
        if rejection.place.line:
            self._rejects.append(rejection)
        return len(self._rejects) >= _REJECTS_AT_ONCE

    def save_rejects(self) -> None:
        set_aside(self._store, self._source_id, self._rejects, self._record.id)
        self._rejects = []

    def note(self, notice: Notice) -> None:
        note = {each: _storable(worded(notice.message, each)) for each in ("zh", "en")}
        if len(self._record.notes) < _NOTES_KEPT and note not in self._record.notes:
            self._record = self._record.but(notes=[*self._record.notes, note])

    def note_layout(self, layout: Layout | None) -> None:
        if layout is None or layout is self._layout:
            return
        self._layout = layout
        used = {_storable(column): field for column, field in layout.fields.items() if field}
        columns = dict(islice((self._record.columns | used).items(), _COLUMNS_KEPT))
        self._record = self._record.but(columns=columns)

    def end(self) -> None:
        self.save_rejects()
        self._record = self._record.but(state="finished")
        if self._record != self._saved and (self._saved or self._record.blocked):
            self._save(self._record)

    def _renew(self) -> None:
        now = datetime.now(UTC)
        state = "unfinished" if self._heading["way"] in BY_HAND else "finished"
        begun = {"id": secrets.token_hex(6), "at": now, "written_at": now, "state": state}
        self._record = ImportRecord.model_validate(
            self._heading | begun | {"options": self._options}
        )
        self._saved = self._layout = None

    def _save(self, record: ImportRecord) -> bool:
        """False if it has been undone. Nothing is refreshed, which would slow a single post."""
        dated = record.but(written_at=datetime.now(UTC))

        def unless_undone(stored: Json) -> Json:
            is_open = not stored or stored["state"] in IN_FORCE
            return dated.model_dump(mode="json") if is_open else stored

        if not self._saved:
            Records(self._store, ImportRecord).append(dated)
        else:
            stored = SharedDocument(self._store, record.KIND, record.id).update(unless_undone)
            if stored["state"] not in IN_FORCE:
                return False
        self._saved = record
        return True


def _stated(read: ReadOptions) -> dict[str, str]:
    stated = {
        "time_zone": read.zone,
        "encoding": read.encoding,
        "format": read.format,
        "map": ", ".join(f"{column}={field}" for column, field in read.columns.items()),
        "date_order": read.date_order,
        "crawl_date": read.crawled_at,
        "keep_html": read.keep_html or None,
        "header": read.header,
        "skip_sheet": ", ".join(read.skipped_sheets),
    }
    return {name: _storable(str(each)) for name, each in stated.items() if each not in (None, "")}


def _storable(text: str) -> str:
    return valid_text(text[:_MAX_TEXT_CHARS])
