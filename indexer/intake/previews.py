"""What an uploaded file would give, table by table. Nothing is written."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pydantic import BaseModel, Field

from corpus.article import Article
from engine.store import Store
from indexer.files import ARTICLE_COLUMNS, Entry, Notice, ReadOptions, Rejection
from indexer.files.article_table import ArticleTable
from indexer.files.articles import entries_in, tables_in
from indexer.files.options import Memory
from indexer.files.rows import rows_by_file
from indexer.files.sources import suffix_of
from indexer.writing.identities import Identities
from indexer.writing.known_articles import IndexShelf
from phrases import Language, worded

LISTED_REMARKS = 100


class Remark(BaseModel):
    line: int | None = Field(description="Null if it is about the whole file or sheet.")
    sheet: str | None
    message: str
    column: str | None = Field(default=None, description="The one at fault in a rejected row.")

    @classmethod
    def of(cls, report: Notice | Rejection, language: Language | None = None) -> "Remark":
        if isinstance(report, Notice):
            message, column = report.message, None
        else:
            message, column = report.cause, report.column
        _, line, sheet = report.place
        return cls(line=line, sheet=sheet, message=worded(message, language), column=column)


class Remarks(BaseModel):
    notices: list[Remark] = Field(default=[], description="The first 100.")
    rejections: list[Remark] = Field(default=[], description="The first 100.")
    warnings: list[str] = Field(
        default=[], description="The notices as text: what was guessed, unused or missing."
    )

    def note(self, report: Notice | Rejection, language: Language | None = None) -> None:
        listed = self.notices if isinstance(report, Notice) else self.rejections
        if len(listed) >= LISTED_REMARKS:
            return
        listed.append(remark := Remark.of(report, language))
        if isinstance(report, Notice):
            self.warnings.append(f"{remark.sheet}: " * bool(remark.sheet) + remark.message)


PREVIEWED_ROWS = 200
PREVIEWED_ARTICLES = 5
_PREVIEWED_CHARS = 300
_EXAMPLE_CHARS = 60


class TablePreview(BaseModel):
    sheet: str | None
    columns: dict[str, str | None] = Field(description="Each with its field, if any.")
    examples: dict[str, str] = Field(description="The first value in each column that has one.")
    is_skipped: bool
    articles: list[Article] = Field(default=[], description="The first five, with texts cut short.")


class Preview(Remarks):
    columns: dict[str, str | None] = Field(default={}, description="Each with its field, if any.")
    articles: list[Article] = Field(default=[], description="The first five, with texts cut short.")
    tables: list[TablePreview] = Field(default=[], description="The same for each sheet.")


def preview_upload(
    store: Store,
    file: BinaryIO,
    name: str,
    options: ReadOptions,
    memory: Memory | None = None,
    language: Language | None = None,
) -> Preview:
    preview = Preview()
    read: list[tuple[TablePreview, Entry]] = []

    def listed(tables: Iterator[ArticleTable]) -> Iterator[ArticleTable]:
        for table in tables:
            preview.tables += [_preview_of(table)] if table.names else []
            yield table

    with saved_upload(file, name) as path:
        (rows,) = rows_by_file([path], ARTICLE_COLUMNS, options, lenient=True)
        for item in entries_in(listed(tables_in(rows, options, memory)), options, PREVIEWED_ROWS):
            if not isinstance(item, Entry):
                preview.note(item, language)
            else:
                read.append((preview.tables[-1], item))
    identities = Identities(IndexShelf(store))
    identities.settled([entry for _, entry in read])
    for (table, _), article in zip(read, identities.written(len(read)), strict=True):
        if len(table.articles) < PREVIEWED_ARTICLES:
            opening = {"content": article.content[:_PREVIEWED_CHARS]}
            table.articles.append(article.in_zone(options.zone).model_copy(update=opening))
    for notice in identities.notices():
        preview.note(notice, language)
    for table in [each for each in preview.tables if each.articles] or preview.tables:
        preview.columns |= table.columns
        preview.articles = [*preview.articles, *table.articles][:PREVIEWED_ARTICLES]
    return preview


@contextmanager
def saved_upload(file: BinaryIO, name: str) -> Iterator[Path]:
    """Under a name of our own. Only the suffix, which hints at the format, is the user's."""
    suffix = suffix_of(Path(name))
    with TemporaryDirectory(prefix="tingchao-upload-") as folder:
        path = Path(folder, f"upload{suffix if suffix[1:].isalnum() and len(suffix) < 9 else ''}")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield path


def _preview_of(table: ArticleTable) -> TablePreview:
    return TablePreview(
        sheet=table.place.sheet,
        columns=table.fields,
        examples={column: text[:_EXAMPLE_CHARS] for column, text in table.examples.items()},
        is_skipped=table.is_skipped,
    )
