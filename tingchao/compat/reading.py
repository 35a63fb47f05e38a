"""A file's columns by their names alone, from before they were judged by their values."""

from pathlib import Path

from indexer.files import ARTICLE_COLUMNS, ReadOptions, Row, Vocabulary
from indexer.files.columns import Recogniser
from indexer.files.rows import first_rows, rows_in


def recognised_columns(
    path: Path, options: ReadOptions, vocabulary: Vocabulary = ARTICLE_COLUMNS
) -> dict[str, str | None]:
    """The columns of a file's first rows, each with the field that its name gives, or None.

    Raises `InputError` if the file cannot be read. If no header is known, that is an
    `UnknownLayout`, whose `columns` can be offered for mapping.
    """
    recogniser = Recogniser(vocabulary, options.columns)
    columns: dict[str, str | None] = {}
    for item in first_rows(rows_in(path, recogniser, options, lambda _: None)):
        if isinstance(item, Row):
            columns |= item.layout.fields
    return columns
