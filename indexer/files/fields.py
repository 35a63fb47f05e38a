"""From one row's cells to an article."""

import re
from dataclasses import replace
from typing import Any

import xxhash
from pydantic import ValidationError

from corpus.article import Article
from corpus.errors import InputError, OverLimit
from indexer.files.cells import label_of, prose_of, tags_of, text_of
from indexer.files.exported import as_before_export, is_our_export
from indexer.files.ids import id_of
from indexer.files.markup import body_text, without_entities
from indexer.files.messages import say
from indexer.files.options import ReadOptions
from indexer.files.reports import Record, Row
from indexer.files.time_words import IncompleteTime
from indexer.files.times import is_date_alone, parse_time

_LABELS = ("source", "author", "url", "category")
_CLOCK = re.compile(r"(?:[上下]午)? ?\d\d?[:：]\d\d(?:[:：]\d\d)?(?: ?[AaPp][Mm])?")
_EPOCH = re.compile(r"\d{9}")


def article_of(
    row: Row, options: ReadOptions, id_column: str | None
) -> tuple[Article, IncompleteTime | None]:
    """The article, and the reason why it is undated if its time could not be completed."""
    if exported := is_our_export(row.record):
        row = as_before_export(row)
    record, layout = row.record, row.layout
    chosen = {field: layout.column_for(field, record) for field in layout.candidates}
    chosen["id"] = id_column
    cells = {field: record.get(column) for field, column in chosen.items() if column is not None}
    used = set(chosen.values())

    written_time = cells.get("published_at")
    time_columns = {chosen.get("published_at")}
    if apart := _day_and_clock(row):
        written_time, time_columns = " ".join(apart.values()), set(apart)
    moment, incomplete, relative = None, None, False
    try:
        moment = parse_time(written_time, options)
        relative = options.crawled_at is not None and _needs_crawl_date(written_time, options)
    except IncompleteTime as error:
        incomplete, relative = error, True
    # A time that is missing, or only as good as the crawl date, is also kept as written.
    used = used - time_columns if relative else used | time_columns
    date_only = is_date_alone(written_time, moment)
    if isinstance(stated := record.get("date_only"), bool):  # As in our own JSON.
        date_only, used = date_only or (stated and moment is not None), used | {"date_only"}

    title, content = prose_of(cells.get("title")), prose_of(cells.get("content"))
    if not (exported or options.keep_html):
        title, content = without_entities(title), body_text(content)
    fields: dict[str, Any] = {
        "id": id_of(cells.get("id")),
        "title": title,
        "content": content,
        "published_at": moment,
        "date_only": date_only,
        "tags": tags_of(cells["tags"]) if "tags" in cells else (),
        "extra": _other_columns(record, used),
    }
    for name in _LABELS:
        if name in cells:
            fields[name] = label_of(cells[name]) or None
    if relative and not fields["id"]:
        # The id must not depend on the crawl date, so that giving it later updates the article.
        undated = _validated(fields | {"published_at": None})
        identity = f"{undated.id} {text_of(written_time)}".encode()
        fields["id"] = xxhash.xxh3_128_hexdigest(identity)[: len(undated.id)]
    return _validated(fields), incomplete


def _day_and_clock(row: Row) -> dict[str, str] | None:
    """The two cells, where a table gives the date and the time of day apart."""
    columns = row.layout.candidates.get("published_at", ())
    if len(columns) < 2:
        return None
    texts = {name: text_of(row.record.get(name)).removesuffix("T00:00:00") for name in columns}
    day = next((name for name, text in texts.items() if text and not _CLOCK.match(text)), None)
    clock = next((name for name, text in texts.items() if _CLOCK.fullmatch(text)), None)
    if day and clock and ":" not in texts[day] and not _EPOCH.match(texts[day]):
        return {day: texts[day], clock: texts[clock]}
    return None


def _needs_crawl_date(cell: Any, options: ReadOptions) -> bool:
    try:
        parse_time(cell, replace(options, crawled_at=None))
    except IncompleteTime:
        return True
    return False


def _other_columns(record: Record, used: set[str | None]) -> dict[str, str]:
    return {
        column.removeprefix("extra."): text
        for column, cell in record.items()
        if column not in used and (text := text_of(cell))
    }


def _validated(fields: dict[str, Any]) -> Article:
    try:
        return Article.model_validate(fields)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
    field = str(problem["loc"][0]) if problem["loc"] else ""
    if limit := problem.get("ctx", {}).get("max_length"):
        kind = "too_many_characters" if problem["type"] == "string_too_long" else "too_many_items"
        raise OverLimit(say(kind, field=say(field), limit=limit))
    if field == "published_at":
        raise InputError(say("year_out_of_range", year=fields[field].year))
    if not (fields["title"] or fields["content"]):
        raise InputError(say("no_text"))
    cause = problem["msg"].removeprefix("Value error, ")
    message = f"{field}: {cause}." if field else f"{cause[0].upper()}{cause[1:]}."
    raise (OverLimit if "over the limit" in cause else InputError)(say("invalid", cause=message))
