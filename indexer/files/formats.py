"""Which reader a file needs. Its content decides, since names often lie."""

import re
from collections.abc import Iterator
from itertools import chain

from corpus.errors import InputError
from indexer.files import feeds, workbooks
from indexer.files.columns import Recogniser
from indexer.files.delimited import delimited_lines, separator_in
from indexer.files.html_table import html_table_lines
from indexer.files.json_records import json_rows
from indexer.files.json_text import document_values, line_values
from indexer.files.messages import say
from indexer.files.options import Format, ReadOptions
from indexer.files.plain_text import line_rows, whole_text_rows
from indexer.files.reports import Notice, Place, Report, Row
from indexer.files.tables import table_rows
from indexer.files.text import UNDECODABLE, decoded, encoding_of, lines_of

_HEAD_CHARS = 2**16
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
        raise InputError(say("other_kind"))
    if not options.format and feeds.is_feed(first):
        yield from feeds.feed_rows(chunks, place, recogniser, options)
        return

    encoding = options.encoding or encoding_of(first)
    if not options.encoding and encoding not in ("utf_8", "utf_16"):
        yield Notice(place, say("encoding", encoding=encoding))
    head = first[: 4 * _HEAD_CHARS].decode(encoding, "replace")[:_HEAD_CHARS].lstrip("\ufeff")
    head = head.replace("\r\n", "\n").replace("\r", "\n")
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
        raise InputError(say("other_kind"))
    if suffix in _TABLE_SUFFIXES:
        return "csv"
    if suffix in (".json", ".jsonl", ".ndjson") or _OBJECT_ON_A_LINE.search(start[:1000]):
        return "jsonl"
    separator, layout = separator_in(head, recogniser)
    # In prose, a line such as 摘要 or 标题，内容 is a heading, not a header.
    is_apart = len(layout.columns) > 1 and separator.isascii()
    if not layout.missing and (is_apart or start.startswith(layout.columns[0])):
        return "csv"
    counts = {line.count(separator) for line in start.splitlines()[:10] if line.strip()}
    is_grid = separator.isascii() and "\n" in start.strip() and len(counts) == 1 and 0 not in counts
    return "csv" if is_grid else "text"
