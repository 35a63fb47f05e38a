"""One look at a watched file. Its mark moves after the write, so a kill loses nothing.

The file is read from its start, so that its columns, ids and dates are judged as in any import,
and the rows that were imported before are passed over.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from stat import S_ISLNK
from tempfile import TemporaryDirectory

import xxhash

from corpus.article import Article
from corpus.document import digest_of
from corpus.errors import NotFound
from engine.records import Records
from engine.store import Store
from indexer.files import Entry, Notice, ReadOptions, Rejection, read_entries
from indexer.files.options import Memory
from indexer.files.sources import suffix_of
from indexer.history.recording import Recording
from indexer.intake.folder.endings import ending_of
from indexer.intake.folder.marks import FileMark
from indexer.intake.remembered import memory_of
from indexer.intake.sources.health import Haul
from indexer.writing.importer import import_articles
from indexer.writing.writer import delete_article
from phrases import say

Item = Entry | Rejection | Notice

_LATEST_KEPT = 10


@dataclass
class Growth:
    """Iterate over it once. Its fields then say what was read."""

    copy: Path
    name: str
    options: ReadOptions
    memory: Memory
    mark: FileMark
    """With no rows, unless the file has only grown."""
    rows: int = 0
    last_row: str = ""
    latest: list[Article] = field(default_factory=list)
    """The last articles, latest first."""
    has_loose: bool = False
    """The mark's loose article came again under its id."""

    def __iter__(self) -> Iterator[Item]:
        items = self._counted()
        while self.rows < self.mark.rows and next(items, None):
            pass
        if (self.rows, self.last_row) != (self.mark.rows, self.mark.last_row):
            items = self._counted()  # More rows have changed how the first ones read.
        for item in items:
            if isinstance(item, Entry):
                self.latest = [item.article, *self.latest[:_LATEST_KEPT]]
                self.has_loose |= item.article.id == self.mark.loose
            yield replace(item, place=item.place._replace(file=self.name))

    def _counted(self) -> Iterator[Item]:
        self.rows, self.last_row = 0, ""
        for item in read_entries([self.copy], self.options, memory=self.memory):
            if isinstance(item, Entry):
                self._count(item.article.title + item.article.content)
            elif isinstance(item, Rejection) and item.place.line:
                self._count(str(item.place.line))
            yield item

    def _count(self, text: str) -> None:
        self.rows, self.last_row = self.rows + 1, xxhash.xxh3_64_hexdigest(text.encode())


def digest_of_start(path: Path, length: int) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while chunk := file.read(min(length - file.tell(), 2**20)):
            digest.update(chunk)
    return digest.hexdigest()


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
            copy = _copied(path, Path(folder, path.name))  # It holds still.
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
        first_rejected: list[Rejection] = []
        notes: list[str] = []
        errors: list[str] = []

        def keep(report: Rejection | Notice) -> None:
            self.on_report(report)
            if isinstance(report, Notice):
                notes.append(str(report))
            elif not report.place.line:
                errors.append(str(report))
            elif not first_rejected:
                first_rejected.append(report)

        done = import_articles(
            self.store, growth, lambda _: self.on_batch(), keep, recording=recording
        )
        rejected = done.rejected - len(errors)
        # A file of which every row is rejected has failed, and is read again under other options.
        if first_rejected and not (done.imported or done.blocked or growth.mark.rows):
            errors.append(str(first_rejected[0]))
        ids = [each.id for each in growth.latest]
        haul = Haul(done.new, done.updated, done.unchanged, rejected, ids, notes, done.blocked)
        return haul, next(iter(errors), None)


def _copied(path: Path, copy: Path) -> Path:
    """Whoever may write in the folder must not get at our own files by linking to them."""
    with path.open("rb") as file, copy.open("wb") as copied:
        opened, entry = os.fstat(file.fileno()), path.lstat()
        if not S_ISLNK(entry.st_mode):
            if not os.path.samestat(opened, entry):
                raise FileNotFoundError  # It was replaced just now, and the next look sees by what.
        elif entry.st_uid not in (0, opened.st_uid, os.geteuid()):
            raise PermissionError(say("source_error.anothers_link"))
        shutil.copyfileobj(file, copied)
    return copy
