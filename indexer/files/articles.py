"""Articles from files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

from corpus.article import Article
from corpus.columns import spelling_of
from corpus.errors import InputError
from indexer.files.article_table import ArticleTable
from indexer.files.cells import text_of
from indexer.files.column_names import column_name
from indexer.files.columns import ARTICLE_COLUMNS, Layout, Recogniser
from indexer.files.fields import article_of
from indexer.files.ids import IdColumns, id_of
from indexer.files.json_records import flattened
from indexer.files.options import Memory, ReadOptions, within
from indexer.files.reading import Entry, IdKind, Plan, entry_of
from indexer.files.rejects import as_before_rejection
from indexer.files.reports import Notice, Place, Record, Rejection, Report, Row
from indexer.files.rows import rows_by_file
from indexer.files.time_words import IncompleteTime
from phrases import say

OnBytes = Callable[[int, int | None], None]


def read_articles(
    paths: Sequence[Path], options: ReadOptions, on_bytes: OnBytes | None = None
) -> Iterator[Article | Rejection | Notice]:
    """Every article in these files and folders, in order; `-` is standard input.

    `on_bytes` gets the bytes read so far, and their total if it is known.
    """
    items = read_entries(paths, options, on_bytes)
    return (item.article if isinstance(item, Entry) else item for item in items)


def read_entries(
    paths: Sequence[Path],
    options: ReadOptions,
    on_bytes: OnBytes | None = None,
    memory: Memory | None = None,
) -> Iterator[Entry | Report]:
    """Like `read_articles`, for an import that is to know the articles that it has stored."""
    files = rows_by_file(paths, ARTICLE_COLUMNS, options, on_bytes, lenient=True)
    return chain.from_iterable(
        entries_in(tables_in(items, options, memory), options) for items in files
    )


def tables_in(
    items: Iterable[Row | Report], options: ReadOptions, memory: Memory | None = None
) -> Iterator[ArticleTable]:
    """The tables of one file. Each must be read before the next is asked for."""
    memory = memory or Memory(options.zone)
    marked = as_before_rejection(items)
    for (_, read_as), table in groupby(marked, lambda each: (each[1].place.at(None), each[0])):
        yield ArticleTable((item for _, item in table), options, memory, read_as)


def entries_in(
    tables: Iterable[ArticleTable], options: ReadOptions, most: int | None = None
) -> Iterator[Entry | Report]:
    """What one file's tables give, up to `most` rows of each."""
    seen: list[ArticleTable] = []
    for table in tables:
        seen += [table] if table.names else []
        if table.is_skipped:
            yield Notice(table.place, say("file.sheet_skipped"))
        elif not table.refusal:
            yield from table.entries(most)
        elif not table.place.sheet:
            yield from table.notices
        if table.names and not table.place.sheet and (table.refusal or most):
            break
    if seen:
        yield from _left_out([table for table in seen if not table.is_skipped])
        yield from _idle_options(seen, options)


def article_from_record(record: Record, options: ReadOptions) -> Article:
    """One article from a JSON object. Its id is taken on trust, and its time must be whole."""
    return entry_from_record(record, options).article


def entry_from_record(record: Record, options: ReadOptions) -> Entry:
    row = _row_of(record, options)
    column = IdColumns(vouched=True).column_of(row)
    article, why_undated, former_ids = reading = article_of(row, options, column)
    if isinstance(why_undated, IncompleteTime):
        raise InputError(say("import_error.incomplete_date", text=why_undated.written))
    kind: IdKind = "given" if column and id_of(row.record[column]) else "derived"
    if row.layout.is_of_comments:
        return entry_of(reading, kind, Plan(row, options), ())
    return Entry(article, row.place, kind, former_ids=former_ids)


def time_in_record(record: Record, options: ReadOptions) -> str:
    """Its time as it is written."""
    return text_of(_row_of(record, options).get("published_at"))


def _row_of(record: Record, options: ReadOptions) -> Row:
    record = flattened(record)
    layout = _layout_of(tuple(record), tuple(options.columns.items()))
    return Row(Place(""), record, layout)


@lru_cache(maxsize=256)
def _layout_of(columns: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Layout:
    return Recogniser(ARTICLE_COLUMNS, dict(chosen)).layout(columns)


def _left_out(tables: Sequence[ArticleTable]) -> Iterator[Report]:
    refusals = [(table, refusal) for table in tables if (refusal := table.refusal)]
    if refusals and (len(refusals) == len(tables) or not tables[0].place.sheet):
        table, cause = max(refusals, key=lambda each: len(each[0].names))
        sheet = table.place.sheet
        cause = say("file.sheet_fault", sheet=sheet, cause=cause) if sheet else cause
        yield Rejection(Place(table.place.file), cause)
        return
    for table, cause in refusals:
        yield Notice(table.place, say("file.sheet_left_out", cause=cause))


def _idle_options(tables: Sequence[ArticleTable], options: ReadOptions) -> Iterator[Notice]:
    file, sheets = Place(tables[0].place.file), {table.place.sheet for table in tables}
    for column in options.columns:
        if not any(
            spelling_of(within(table.place.sheet, column)) in map(spelling_of, table.names)
            for table in tables
        ):
            yield Notice(file, say("file.no_such_column", column=column_name(column)))
    for sheet in options.skipped_sheets if any(sheets) else ():
        if sheet not in sheets:
            yield Notice(file, say("file.no_such_sheet", sheet=sheet))
