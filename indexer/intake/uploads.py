"""Importing an uploaded file.

Nothing is kept between two requests, so any process of the service can answer any of them.
"""

import threading
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, Literal

from pydantic import Field

from corpus.errors import InputError
from engine.errors import EngineError
from engine.store import Store
from indexer.files import Notice, ReadOptions, Rejection, read_entries
from indexer.files.options import Memory
from indexer.files.rejects import rejects_entry
from indexer.files.rejects_workbook import is_tabular, rejects_workbook
from indexer.history.recording import Recording
from indexer.intake.previews import Remarks, saved_upload
from indexer.writing.importer import ImportSummary, import_articles
from phrases import Language
from phrases.fields import Said

MAX_REJECTS_CHARS = 5_000_000


class ImportStatus(Remarks):
    state: Literal["running", "waiting", "finished", "failed"] = "running"
    share_read: float = 0
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    blocked: int = 0
    import_id: str | None = Field(default=None, description="By which it can be undone.")
    stories: int = Field(default=0, description="In the whole index, once finished.")
    stories_exact: bool = True
    failure: Said | None = None
    rejects_file: str = Field(default="", description="The rejected rows, to mend and import.")
    rejects_whole: bool = Field(default=True, description="False beyond five million characters.")
    rejects_workbook: str = Field(
        default="", description="The same rows as xlsx in base64, if they are those of a table."
    )


def import_upload(
    store: Store,
    file: BinaryIO,
    name: str,
    options: ReadOptions,
    memory: Memory | None = None,
    language: Language | None = None,
    by: str = "",
    on_end: Callable[[ImportStatus], None] = lambda _: None,
) -> Iterator[ImportStatus]:
    """A status after each batch. The import goes on to its end even if nobody listens.

    `on_end` gets the last status, before any listener does.
    """
    store.live("articles")  # An engine that is down is told at once, by the status code.
    statuses: SimpleQueue[ImportStatus | None] = SimpleQueue()
    with ExitStack() as stack:
        path = stack.enter_context(saved_upload(file, name))
        run = _Run(store, name, path, options, memory, language, statuses, by)
        threading.Thread(target=run.to_the_end, args=(stack.pop_all(), on_end), daemon=True).start()
    return iter(statuses.get, None)


class _Run:
    def __init__(
        self,
        store: Store,
        name: str,
        path: Path,
        options: ReadOptions,
        memory: Memory | None,
        language: Language | None,
        statuses: SimpleQueue[ImportStatus | None],
        by: str,
    ) -> None:
        self._store, self._name, self._statuses = store, name, statuses
        self._status = ImportStatus()
        self._language = language
        self._recording = Recording(store, "upload", name, by, options)
        self._rejects: list[tuple[Rejection, str]] = []
        self._rejects_chars = 0
        self._items = read_entries([path], options, self._note_bytes, memory)

    def to_the_end(self, saved_file: ExitStack, on_end: Callable[[ImportStatus], None]) -> None:
        ending: dict[str, object] = {"state": "failed"}
        try:
            with saved_file:
                summary = import_articles(
                    self._store,
                    self._items,
                    on_progress=self._note_batch,
                    on_report=self._note_report,
                    on_wait=lambda _: self._tell(state="waiting"),
                    workers=1,  # The other cores go on serving searches.
                    recording=self._recording,
                )
            ending = asdict(summary) | {"state": "finished", "share_read": 1}
        except (EngineError, InputError, OSError) as error:
            ending["failure"] = str(error)
        finally:
            try:
                on_end(self._changed(ending))
                self._tell(**ending, **self._rejects_files())
            finally:
                self._statuses.put(None)

    def _rejects_files(self) -> dict[str, str]:
        rows = [row for row, _ in self._rejects]
        workbook = rejects_workbook(rows, self._language) if rows and is_tabular(rows) else b""
        return {
            "rejects_file": "".join(entry for _, entry in self._rejects),
            "rejects_workbook": b64encode(workbook).decode(),
        }

    def _note_bytes(self, done: int, total: int | None) -> None:
        self._status.share_read = done / (total or 1)

    def _note_batch(self, so_far: ImportSummary) -> None:
        self._tell(**asdict(so_far), state="running")

    def _note_report(self, report: Notice | Rejection) -> None:
        self._status.note(report, self._language)
        if isinstance(report, Rejection) and report.place.line is not None:
            named = replace(report, place=report.place._replace(file=self._name))
            entry = rejects_entry(named, self._language)
            self._rejects_chars += len(entry)
            self._status.rejects_whole = self._rejects_chars <= MAX_REJECTS_CHARS
            if self._status.rejects_whole:
                self._rejects.append((named, entry))

    def _tell(self, **changes: object) -> None:
        self._status = self._changed(changes)
        self._statuses.put(self._status.model_copy(deep=True))

    def _changed(self, changes: dict[str, object]) -> ImportStatus:
        return self._status.model_copy(update=changes | {"import_id": self._recording.id})
