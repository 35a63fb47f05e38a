"""Reading the files that analysts have. `docs/importing.md` states the rules.

`read_articles` gives articles. `read_rows` gives the rows of any `Vocabulary`, such as events.
"""

from indexer.files.articles import article_from_record, read_articles, read_entries
from indexer.files.cells import text_of
from indexer.files.columns import ARTICLE_COLUMNS, Layout, UnknownLayout, Vocabulary
from indexer.files.options import ReadOptions, column_map_of
from indexer.files.reading import Entry
from indexer.files.rejects import RejectsFile
from indexer.files.reports import Notice, Place, Rejection, Row
from indexer.files.rows import read_rows
from indexer.files.times import parse_time

__all__ = [
    "ARTICLE_COLUMNS",
    "Entry",
    "Layout",
    "Notice",
    "Place",
    "ReadOptions",
    "Rejection",
    "RejectsFile",
    "Row",
    "UnknownLayout",
    "Vocabulary",
    "article_from_record",
    "column_map_of",
    "parse_time",
    "read_articles",
    "read_entries",
    "read_rows",
    "text_of",
]
