"""Importing what a file has gained.

The file is read from its start, so that its columns, ids and dates are judged as in any import,
and the rows that were imported before are passed over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import xxhash

from corpus.article import Article
from indexer.files import Entry, Notice, ReadOptions, Rejection, read_entries
from indexer.files.choices import Memory
from indexer.intake.folder.marks import FileMark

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
