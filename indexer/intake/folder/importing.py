"""One look at a watched file. Its mark moves after the write, so a kill loses nothing."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import xxhash

from corpus.document import digest_of
from corpus.errors import NotFound
from engine.records import Records
from engine.store import Store
from indexer.files import Notice, ReadOptions, Rejection
from indexer.files.sources import suffix_of
from indexer.history.recording import Recording
from indexer.importer import import_articles
from indexer.intake.folder.endings import ending_of
from indexer.intake.folder.growth import Growth, digest_of_start
from indexer.intake.folder.marks import FileMark
from indexer.intake.remembered import memory_of
from indexer.intake.sources.health import Haul
from indexer.intake.sources.set_aside import set_aside
from indexer.writer import delete_article

_REPORTS_KEPT = 1_000


@dataclass(frozen=True)
class Look:
    haul: Haul | None = None
    """None if there was nothing to read."""
    error: str | None = None
    patience: float = float("inf")
    """How long the file must rest before its remaining bytes are read."""


@dataclass(frozen=True)
class FileImporter:
    store: Store
    source_id: str
    options: ReadOptions
    on_batch: Callable[[], None]
    on_report: Callable[[Rejection | Notice], None]

    def look(
        self, path: Path, name: str, stat: os.stat_result, rested: float, recording: Recording
    ) -> Look:
        marks = Records(self.store, FileMark)
        mark_id = xxhash.xxh3_128_hexdigest(self.source_id.encode() + os.fsencode(path))
        blank = FileMark(id=mark_id, source=self.source_id)
        mark = marks.get(mark_id) or blank
        if (mark.changed, mark.length, mark.error) == (stat.st_mtime_ns, stat.st_size, None):
            return Look()
        with TemporaryDirectory(prefix="tingchao-") as folder:
            copy = shutil.copyfile(path, Path(folder, path.name))  # It holds still.
            with copy.open("rb") as file:
                ending = ending_of(file, suffix_of(path), self.options)
            size = copy.stat().st_size
            length = size if size == stat.st_size and rested >= ending.patience else ending.whole
            patience = ending.patience if length < size else float("inf")
            if mark.error or digest_of_start(copy, mark.length) != mark.digest:
                mark = blank
            if length <= mark.length:
                return Look(patience=patience)
            os.truncate(copy, length)
            growth = Growth(copy, name, self.options, memory_of(self.store, self.store.zone), mark)
            haul, error = self._import(growth, recording)
            digest = digest_of_start(copy, length)

        if mark.loose and not growth.has_loose and not error:
            self._drop_half(mark.loose, mark.loose_digest)
        read = {"changed": stat.st_mtime_ns, "length": length, "digest": digest, "error": error}
        if length == ending.whole:
            read |= {"rows": growth.rows, "last_row": growth.last_row, "loose": None}
        elif growth.latest:
            read |= {"loose": growth.latest[0].id, "loose_digest": digest_of(growth.latest[0])}
        marks.put(mark.but(**read))
        return Look(haul, error, patience)

    def _drop_half(self, article_id: str, digest: str) -> None:
        """Unless the import knew the whole row for the same page, and has put it in its place."""
        stored = self.store.engine.get(self.store.index("articles"), [article_id], ["digest"])
        if stored.get(article_id, {}).get("digest") == digest:
            with suppress(NotFound):
                delete_article(self.store, article_id)

    def _import(self, growth: Growth, recording: Recording) -> tuple[Haul, str | None]:
        rows: list[Rejection] = []
        notes: list[str] = []
        errors: list[str] = []

        def keep(report: Rejection | Notice) -> None:
            self.on_report(report)
            if isinstance(report, Notice):
                notes.append(str(report))
            elif not report.place.line:
                errors.append(str(report))
            elif len(rows) < _REPORTS_KEPT:
                rows.append(report)

        done = import_articles(
            self.store, growth, lambda _: self.on_batch(), keep, recording=recording
        )
        set_aside(self.store, self.source_id, rows)
        rejected = done.rejected - len(errors)
        # A file of which every row is rejected has failed, and is read again under other options.
        if rows and not (done.imported or done.blocked or growth.mark.rows):
            errors.append(str(rows[0]))
        ids = [each.id for each in growth.latest]
        haul = Haul(done.new, done.updated, done.unchanged, rejected, ids, notes, done.blocked)
        return haul, next(iter(errors), None)
