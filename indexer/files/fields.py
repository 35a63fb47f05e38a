"""From one row's cells to an article."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import orjson
import xxhash
from pydantic import ValidationError

from corpus.article import Article
from corpus.document import TONE_AND_HEAT_FIELDS
from corpus.errors import InputError, OverLimit
from corpus.text.cleaning import composed
from indexer.files.cells import body_text, label_of, prose_of, tags_of, text_of, without_entities
from indexer.files.column_names import column_name
from indexer.files.ids import id_of
from indexer.files.options import ReadOptions
from indexer.files.reports import Record, Row
from indexer.files.time_words import IncompleteTime
from indexer.files.times import doubt_about, is_date_alone, parse_time
from phrases import Phrase, say, worded
from phrases.fields import raised_in

# Worked out again on the way in.
_ADDITIONS = {"story_id", "copies", "first_source", "first_published_at", "simhash", "snippet"}
_ADDITIONS |= {"故事ID", "相似篇数", "首发来源", "首发时间"}
# Were these kept, the model's guess would come back as a supplied tone.
_ADDITIONS |= {*TONE_AND_HEAT_FIELDS, "倾向", "倾向来源"}
_ADDITIONS |= {"转发合计", "评论合计", "点赞合计", "阅读合计", "互动合计"}
_ADDITIONS |= {"flag", "assignee", "notes", "研判标记", "负责人", "研判备注"}
_ORIGIN_OF_TONE = {"tone": "tone_by", "倾向": "倾向来源"}
_STORY_ID = re.compile("[0-9a-f]{16}")
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_CUT_SHORT = re.compile(r"…\[cut at Excel's limit[^\]]*\]$")


def is_our_export(record: Record) -> bool:
    story_id = record.get("story_id") or record.get("故事ID")
    return bool(story_id and _STORY_ID.fullmatch(text_of(story_id)))


def as_before_export(row: Row) -> Row:
    record = {name: cell for name, cell in row.record.items() if name not in _ADDITIONS}
    for tone, origin in _ORIGIN_OF_TONE.items():
        if row.record.get(tone) and not row.record.get(origin):  # Then a person wrote it.
            record[tone] = row.record[tone]
    if isinstance(record.get("tags"), list):  # JSON needs no escapes.
        return replace(row, record=record)
    for name, cell in record.items():
        if isinstance(cell, str):
            if _CUT_SHORT.search(cell):
                raise InputError(say("file.cut_short", column=column_name(name)))
            record[name] = _FORMULA_GUARD.sub("", cell)
    for name in record.keys() & {"extra", "其他字段"}:
        with suppress(orjson.JSONDecodeError):
            if isinstance(others := orjson.loads(text_of(record[name])), dict):
                del record[name]
                record |= {f"extra.{column}": cell for column, cell in others.items()}
    return replace(row, record=record)


_LABELS = ("source", "author", "url", "category")
_CLOCK = re.compile(r"(?:[上下]午)? ?\d\d?[:：]\d\d(?:[:：]\d\d)?(?: ?[AaPp][Mm])?")
_EPOCH = re.compile(r"\d{9}")


class RowReading(NamedTuple):
    article: Article
    why_undated: InputError | None
    """Where the row has a time, which is incomplete or cannot be true."""
    former_ids: tuple[str, ...]
    """Those that release 0.2.0 may have derived, from text that it had not cleaned."""


def article_of(row: Row, options: ReadOptions, id_column: str | None) -> RowReading:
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
    why_undated: InputError | None = None
    moment, relative = None, False
    try:
        moment = parse_time(written_time, options)
        relative = options.crawled_at is not None and _needs_crawl_date(written_time, options)
    except IncompleteTime as error:
        why_undated, relative = error, True
    why_undated = why_undated or doubt_about(moment, text_of(written_time))
    # A time that is missing, or only as good as the crawl date, is also kept as written.
    used = used - time_columns if relative or why_undated else used | time_columns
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
    article = _validated(fields)
    former_ids: tuple[str, ...] = ()
    if not fields["id"]:
        relative_time = text_of(written_time) if relative else None
        former_ids = tuple(_derived_id(each, relative_time) for each in _uncleaned(article, fields))
        if relative:
            article = article.model_copy(update={"id": _derived_id(article, relative_time)})
    if why_undated:  # Only now, since a derived id must not depend on the day of the import.
        article = article.model_copy(update={"published_at": None, "date_only": False})
    return RowReading(article, why_undated, former_ids)


def _derived_id(article: Article, relative_time: str | None) -> str:
    """It must not depend on the crawl date, so that giving that later updates the article."""
    if relative_time is None:
        return article.derived_id()
    undated_id = article.model_copy(update={"published_at": None}).derived_id()
    return xxhash.xxh3_128_hexdigest(f"{undated_id} {relative_time}".encode())[: len(undated_id)]


def _uncleaned(article: Article, fields: dict[str, Any]) -> list[Article]:
    """As release 0.2.0 took it from a program and from a file, if that is not as it is now."""
    names = ("title", "content", *_LABELS)
    written = {name: fields[name] for name in names if fields.get(name) != getattr(article, name)}
    forms = (written, {name: composed(text) for name, text in written.items()}) if written else ()
    return [article.model_copy(update=form) for form in forms]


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
        raise OverLimit(say(f"file.{kind}", field=say(f"file.{field}"), limit=limit))
    if field == "published_at":
        raise InputError(say("file.year_out_of_range", year=fields[field].year))
    if not (fields["title"] or fields["content"]):
        raise InputError(say("file.no_text"))
    cause = raised_in(problem)
    message = f"{field}: {cause}." if field else f"{cause[0].upper()}{cause[1:]}."
    said = Phrase.of(lambda language: worded(cause, language) if language == "zh" else message)
    raise (OverLimit if "over the limit" in cause else InputError)(say("file.invalid", cause=said))
