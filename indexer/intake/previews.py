"""What an uploaded file would give, table by table. Nothing is written."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pydantic import BaseModel, Field

from corpus.article import Article
from indexer.files import ARTICLE_COLUMNS, Entry, ReadOptions
from indexer.files.article_table import ArticleTable
from indexer.files.articles import entries_in, tables_in
from indexer.files.choices import Memory
from indexer.files.messages import Language
from indexer.files.rows import rows_by_file
from indexer.files.sources import suffix_of
from indexer.intake.remarks import Remarks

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
    file: BinaryIO,
    name: str,
    options: ReadOptions,
    memory: Memory | None = None,
    language: Language | None = None,
) -> Preview:
    preview = Preview()

    def listed(tables: Iterator[ArticleTable]) -> Iterator[ArticleTable]:
        for table in tables:
            preview.tables += [_preview_of(table)] if table.names else []
            yield table

    with saved_upload(file, name) as path:
        (rows,) = rows_by_file([path], ARTICLE_COLUMNS, options, lenient=True)
        for item in entries_in(listed(tables_in(rows, options, memory)), options, PREVIEWED_ROWS):
            if not isinstance(item, Entry):
                preview.note(item, language)
            elif len(shown := preview.tables[-1].articles) < PREVIEWED_ARTICLES:
                opening = {"content": item.article.content[:_PREVIEWED_CHARS]}
                shown.append(item.article.in_zone(options.zone).model_copy(update=opening))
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
