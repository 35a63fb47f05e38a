"""Articles from files. Ids and the order of dates are judged from a table's first rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from corpus.article import Article
from corpus.errors import InputError
from corpus.tone.labels import unread_tone_column
from indexer.files.article_columns import ARTICLE_COLUMNS
from indexer.files.cells import text_of
from indexer.files.columns import Recogniser
from indexer.files.exported import is_our_export
from indexer.files.fields import article_of
from indexer.files.ids import ROUNDED, IdColumns, SeenIds, id_of, is_rounded, repeated
from indexer.files.json_records import flattened
from indexer.files.messages import say
from indexer.files.options import ReadOptions
from indexer.files.reports import Notice, Place, Record, Rejection, Report, Row
from indexer.files.rows import first_rows, read_rows
from indexer.files.times import date_order_shown_by


def read_articles(
    paths: Sequence[Path],
    options: ReadOptions,
    on_bytes: Callable[[int, int | None], None] | None = None,
) -> Iterator[Article | Rejection | Notice]:
    """Every article in these files and folders, in order; `-` is standard input.

    `on_bytes` gets the bytes read so far, and their total if it is known.
    """
    rows = read_rows(paths, ARTICLE_COLUMNS, options, on_bytes)
    tables = groupby(rows, key=lambda item: (item.place.file, item.place.sheet))
    return chain.from_iterable(_table_articles(table, options) for _, table in tables)


def article_from_record(record: Record, options: ReadOptions) -> Article:
    """One article from a JSON object. Its id is taken on trust, and its time must be whole."""
    row = _row_of(record, options)
    article, incomplete = article_of(row, options, IdColumns(vouched=True).column_of(row))
    if incomplete:
        raise InputError(f"{incomplete.written!r} is not a whole date. Give year, month and day.")
    return article


def time_in_record(record: Record, options: ReadOptions) -> str:
    """Its time as it is written."""
    return text_of(_row_of(record, options).get("published_at"))


def _row_of(record: Record, options: ReadOptions) -> Row:
    record = flattened(record)
    layout = Recogniser(ARTICLE_COLUMNS, options.columns).layout(tuple(record))
    return Row(Place(""), record, layout)


def _table_articles(
    items: Iterator[Row | Report], options: ReadOptions
) -> Iterator[Article | Report]:
    head = first_rows(items)
    table = head[0].place.at(None)
    sample = [item for item in head if isinstance(item, Row)]

    order = date_order_shown_by(row.get("published_at") for row in sample)
    if order and not options.date_order:
        options = replace(options, date_order=order)
        yield Notice(table, f"Dates are read as --date-order {order}, the only one that fits.")

    vouched = "id" in options.columns.values() or any(is_our_export(row.record) for row in sample)
    id_columns = IdColumns(vouched=vouched)
    if doubt := id_columns.judge(sample):
        yield Notice(table, doubt)
    yield from _articles(chain(head, items), options, id_columns)


def _articles(
    items: Iterable[Row | Report], options: ReadOptions, id_columns: IdColumns
) -> Iterator[Article | Report]:
    told: set[str] = set()
    with closing(SeenIds()) as seen:
        for item in items:
            if not isinstance(item, Row):
                yield item
                continue
            notices: dict[str, str] = {}
            column = id_columns.column_of(item)
            given = id_of(item.record.get(column)) if column else ""
            if is_rounded(given):
                notices["rounded"], column, given = ROUNDED, None, ""
            try:
                article, incomplete = article_of(item, options, column)
                if column and given and not id_columns.vouched and seen.taken_by_another(article):
                    article, _ = article_of(item, options, id_column=None)
                    notices["repeated"] = repeated(given, column)
            except InputError as error:
                yield id_columns.without_doubted(item).rejected(str(error))
                continue
            if incomplete:
                notices["undated"] = f"{incomplete} Articles with such times are kept undated."
            if unread := unread_tone_column(article.extra):
                notices["tone"] = say("unread_tone", column=unread, cell=article.extra[unread][:40])
            for kind in sorted(notices.keys() - told):
                told.add(kind)
                yield Notice(item.place, notices[kind])
            yield article
