"""Previewing and importing an uploaded file.

Nothing is kept between two requests, so any process of the service can answer any of them.
"""

import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal

from pydantic import BaseModel, Field

from corpus.article import Article
from corpus.errors import InputError
from engine.errors import EngineError
from engine.store import Store
from indexer.files import (
    Notice,
    ReadOptions,
    Rejection,
    UnknownLayout,
    read_articles,
    recognised_columns,
)
from indexer.files.rejects import rejects_entry
from indexer.files.sources import suffix_of
from indexer.importer import ImportSummary, import_articles

PREVIEWED_ROWS = 200
PREVIEWED_ARTICLES = 5
LISTED_REMARKS = 100
MAX_REJECTS_CHARS = 5_000_000
_PREVIEWED_CHARS = 300


class Remark(BaseModel):
    line: int | None = Field(description="Null if it is about the whole file.")
    sheet: str | None
    message: str

    @classmethod
    def of(cls, report: Notice | Rejection) -> "Remark":
        message = report.message if isinstance(report, Notice) else report.cause
        return cls(line=report.place.line, sheet=report.place.sheet, message=message)


class Remarks(BaseModel):
    notices: list[Remark] = Field(default=[], description="The first 100.")
    rejections: list[Remark] = Field(default=[], description="The first 100.")

    def note(self, report: Notice | Rejection) -> None:
        listed = self.notices if isinstance(report, Notice) else self.rejections
        if len(listed) < LISTED_REMARKS:
            listed.append(Remark.of(report))


class Preview(Remarks):
    columns: dict[str, str | None] = Field(default={}, description="Each with its field, if any.")
    articles: list[Article] = Field(default=[], description="The first five, with texts cut short.")


class ImportStatus(Remarks):
    state: Literal["running", "waiting", "finished", "failed"] = "running"
    share_read: float = 0
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    stories: int = Field(default=0, description="In the whole index, once finished.")
    stories_exact: bool = True
    failure: str | None = None
    rejects_file: str = Field(default="", description="The rejected rows, to mend and import.")
    rejects_whole: bool = Field(default=True, description="False beyond five million characters.")


def preview_upload(file: BinaryIO, name: str, options: ReadOptions) -> Preview:
    preview = Preview()
    with _saved(file, name) as path:
        for item in islice(read_articles([path], options), PREVIEWED_ROWS):
            if not isinstance(item, Article):
                preview.note(item)
            elif len(preview.articles) < PREVIEWED_ARTICLES:
                opening = {"content": item.content[:_PREVIEWED_CHARS]}
                preview.articles.append(item.in_zone(options.zone).model_copy(update=opening))
        try:
            preview.columns = recognised_columns(path, options)
        except UnknownLayout as unknown:
            preview.columns = dict.fromkeys(unknown.columns)
        except (InputError, UnicodeError):
            pass  # It is among the rejections.
    return preview


def import_upload(
    store: Store, file: BinaryIO, name: str, options: ReadOptions
) -> Iterator[ImportStatus]:
    """A status after each batch. The import goes on to its end even if nobody listens."""
    store.live("articles")  # An engine that is down is told at once, by the status code.
    statuses: SimpleQueue[ImportStatus | None] = SimpleQueue()
    with ExitStack() as stack:
        path = stack.enter_context(_saved(file, name))
        run = _Run(store, name, path, options, statuses)
        threading.Thread(target=run.to_the_end, args=(stack.pop_all(),), daemon=True).start()
    return iter(statuses.get, None)


class _Run:
    def __init__(
        self,
        store: Store,
        name: str,
        path: Path,
        options: ReadOptions,
        statuses: SimpleQueue[ImportStatus | None],
    ) -> None:
        self._store, self._name, self._statuses = store, name, statuses
        self._status = ImportStatus()
        self._rejects: list[str] = []
        self._rejects_chars = 0
        self._items = read_articles([path], options, self._note_bytes)

    def to_the_end(self, saved_file: ExitStack) -> None:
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
                )
            ending = asdict(summary) | {"state": "finished", "share_read": 1}
        except (EngineError, InputError, OSError) as error:
            ending["failure"] = str(error)
        finally:
            self._tell(**ending, rejects_file="".join(self._rejects))
            self._statuses.put(None)

    def _note_bytes(self, done: int, total: int | None) -> None:
        self._status.share_read = done / (total or 1)

    def _note_batch(self, so_far: ImportSummary) -> None:
        self._tell(**asdict(so_far), state="running")

    def _note_report(self, report: Notice | Rejection) -> None:
        self._status.note(report)
        if isinstance(report, Rejection) and report.place.line is not None:
            entry = rejects_entry(replace(report, place=report.place._replace(file=self._name)))
            self._rejects_chars += len(entry)
            self._status.rejects_whole = self._rejects_chars <= MAX_REJECTS_CHARS
            if self._status.rejects_whole:
                self._rejects.append(entry)

    def _tell(self, **changes: object) -> None:
        self._status = self._status.model_copy(update=changes)
        self._statuses.put(self._status.model_copy(deep=True))


@contextmanager
def _saved(file: BinaryIO, name: str) -> Iterator[Path]:
    """Under a name of our own. Only the suffix, which hints at the format, is the user's."""
    suffix = suffix_of(Path(name))
    with TemporaryDirectory(prefix="tingchao-upload-") as folder:
        path = Path(folder, f"upload{suffix if suffix[1:].isalnum() and len(suffix) < 9 else ''}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path
