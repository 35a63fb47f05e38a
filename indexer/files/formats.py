"""Which reader a file needs. Its content decides, since names often lie.

Text without columns is one article in a file, or one on each line.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

from selectolax.lexbor import LexborHTMLParser

from corpus.article import MAX_CONTENT_CHARS
from corpus.errors import InputError, OverLimit
from indexer.files import feeds, workbooks
from indexer.files.cells import MAX_TAGS
from indexer.files.columns import Recogniser
from indexer.files.delimited import HEAD_CHARS, delimited_lines, first_lines, separator_in
from indexer.files.headers import Line
from indexer.files.json_records import document_values, json_rows, line_values
from indexer.files.options import Format, ReadOptions
from indexer.files.reports import Notice, Place, Rejection, Report, Row
from indexer.files.sources import (
    MAX_ROW_CHARS,
    ROW_TOO_LONG,
    UNDECODABLE,
    decoded,
    encoding_of,
    has_undecodable,
    lines_of,
)
from indexer.files.tables import table_rows
from phrases import say

_TAG_IN_A_CELL = re.compile(r"<(?!/|t[dr]\b|br\b)", re.I)


def html_table_lines(text: TextIO) -> Iterator[Line]:
    source = text.read(MAX_ROW_CHARS)
    if len(source) == MAX_ROW_CHARS or len(_TAG_IN_A_CELL.findall(source)) > MAX_TAGS:
        raise OverLimit(say("file.html_too_large", characters=MAX_ROW_CHARS, tags=MAX_TAGS))
    if has_undecodable(source):
        raise InputError(UNDECODABLE)
    page = LexborHTMLParser(source)
    if not (rows := page.css("tr")):
        raise InputError(say("file.html_without_table"))
    for line_break in page.css("br"):
        line_break.insert_after("\n")
    for number, row in enumerate(rows, start=1):
        yield Line(number, [cell.text() for cell in row.iter() if cell.tag in ("td", "th")])


_LONGEST_TITLE = 80


def whole_text_rows(
    text: TextIO, place: Place, recogniser: Recogniser, *, guessed: bool
) -> Iterator[Row | Report]:
    """A short first line is the title."""
    body = text.read(MAX_CONTENT_CHARS + 1)
    if len(body) > MAX_CONTENT_CHARS:
        raise OverLimit(say("file.text_too_long", limit=MAX_CONTENT_CHARS))
    if has_undecodable(body):
        raise InputError(UNDECODABLE)
    body = body.lstrip("\ufeff").strip()
    first, _, rest = body.partition("\n")
    if rest and guessed:
        yield Notice(place, say("file.plain_text"))
    is_title = rest and len(first) <= _LONGEST_TITLE and not first.rstrip().endswith("。")
    record = {"title": first, "content": rest} if is_title else {"content": body}
    if body:
        yield Row(place.at(1), record, recogniser.layout(tuple(record)))


def line_rows(text: TextIO, place: Place, recogniser: Recogniser) -> Iterator[Row | Report]:
    layout = recogniser.layout(("content",))
    for number, line in lines_of(text):
        if line is None:
            yield Rejection(place.at(number), ROW_TOO_LONG)
        elif line.strip():
            row = Row(place.at(number), {"content": line.strip()}, layout)
            yield row.rejected(UNDECODABLE) if has_undecodable(line) else row


# PDF, archives, Parquet, SQLite, pictures, and tar.
_OTHER_KINDS = re.compile(
    rb"%PDF|Rar!|7z\xbc\xaf|BZh9|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b|PAR1|SQLite format"
    rb"|\x89PNG|\xff\xd8\xff|.{257}ustar",
    re.DOTALL,
)
_PAGE = re.compile(r"<(?:!doctype|\?xml|html|meta|table|style|head)\b", re.I)
_CONTROL = re.compile(r"[\x02-\x08\x0e-\x19]")
_COMMENT_LINES = re.compile(r"(?:\s*(?:#|//|```).*\n)*\s*")
_JSON_ARRAY = re.compile(r'\[\s*(?:[{\]"\[]|$)')
_JSON_OBJECT = re.compile(r'\{\s*["}]')
_OBJECT_ON_A_LINE = re.compile(r"^\{.*\}\s*$", re.M)
_FEED_SUFFIXES = (".xml", ".rss", ".atom")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xls", ".xlsx")


def file_rows(
    chunks: Iterator[bytes], suffix: str, place: Place, recogniser: Recogniser, options: ReadOptions
) -> Iterator[Row | Report]:
    first = next(filter(None, chunks), b"")
    chunks = chain([first], chunks)
    if first.startswith(workbooks.MAGIC):
        yield from workbooks.workbook_rows(chunks, place, recogniser)
        return
    if _OTHER_KINDS.match(first):
        raise InputError(say("file.other_kind"))
    if not options.format and feeds.is_feed(first, is_expected=suffix in _FEED_SUFFIXES):
        yield from feeds.feed_rows(chunks, place, recogniser, options)
        return

    encoding = options.encoding or encoding_of(first)
    if not options.encoding and encoding not in ("utf_8", "utf_16"):
        yield Notice(place, say("file.encoding", encoding=encoding))
    head = first[: 4 * HEAD_CHARS].decode(encoding, "replace").lstrip("\ufeff")
    head = head.replace("\r\n", "\n").replace("\r", "\n")[:HEAD_CHARS]
    text = decoded(chunks, encoding)
    match options.format or _format_of(head, suffix, recogniser):
        case "jsonl":
            yield from json_rows(line_values(text, place), recogniser)
        case "json":
            yield from json_rows(document_values(text, place), recogniser)
        case "html":
            yield from table_rows(html_table_lines(text), place, recogniser)
        case "lines":
            yield from line_rows(text, place, recogniser)
        case "text":
            yield from whole_text_rows(text, place, recogniser, guessed=not options.format)
        case "csv":
            separator, layout = separator_in(head, recogniser)
            if layout.missing and "\ufffd" in "".join(layout.columns):
                raise InputError(UNDECODABLE)
            lines = delimited_lines(lines_of(text), separator)
            yield from table_rows(lines, place, recogniser, is_delimited=True)


def _format_of(head: str, suffix: str, recogniser: Recogniser) -> Format:
    start = _COMMENT_LINES.sub("", head, count=1)
    if _JSON_ARRAY.match(start):
        return "jsonl" if suffix in (".jsonl", ".ndjson") and "]\n{" in start else "json"
    if _JSON_OBJECT.match(start):
        first_line, _, rest = start.partition("\n")
        is_spread_out = rest and not first_line.rstrip(", ").endswith("}")
        # A broken first line of JSON Lines also lacks its brace, but whole objects follow it.
        is_broken = first_line.rstrip()[-1] not in "[{" and _OBJECT_ON_A_LINE.search(rest)
        return "json" if is_spread_out and not is_broken else "jsonl"
    if _PAGE.match(start):
        return "html"
    if len(_CONTROL.findall(head)) > len(head) / 50:
        raise InputError(say("file.other_kind"))
    if suffix in _TABLE_SUFFIXES:
        return "csv"
    if suffix in (".json", ".jsonl", ".ndjson") or _OBJECT_ON_A_LINE.search(start[:1000]):
        return "jsonl"
    separator, layout = separator_in(head, recogniser)
    # In prose, a line such as 摘要 or 标题，内容 is a heading, not a header.
    is_apart = len(layout.columns) > 1 and separator.isascii()
    if not layout.missing and (is_apart or start.startswith(layout.columns[0])):
        return "csv"
    widths = {len(line.cells) for line in first_lines(start, separator)[:10] if any(line.cells)}
    is_grid = separator.isascii() and "\n" in start.strip() and len(widths) == 1 and 1 not in widths
    return "csv" if is_grid else "text"
