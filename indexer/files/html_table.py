"""A web page with a table, which is what many "export to Excel" buttons save."""

import re
from collections.abc import Iterator
from typing import TextIO

from selectolax.lexbor import LexborHTMLParser

from corpus.errors import InputError, OverLimit
from indexer.files.headers import Line
from indexer.files.markup import MAX_TAGS
from indexer.files.messages import say
from indexer.files.text import MAX_ROW_CHARS, UNDECODABLE, has_undecodable

_TAG_IN_A_CELL = re.compile(r"<(?!/|t[dr]\b|br\b)", re.I)


def html_table_lines(text: TextIO) -> Iterator[Line]:
    source = text.read(MAX_ROW_CHARS)
    if len(source) == MAX_ROW_CHARS or len(_TAG_IN_A_CELL.findall(source)) > MAX_TAGS:
        raise OverLimit(say("html_too_large", characters=MAX_ROW_CHARS, tags=MAX_TAGS))
    if has_undecodable(source):
        raise InputError(UNDECODABLE)
    page = LexborHTMLParser(source)
    if not (rows := page.css("tr")):
        raise InputError(say("html_without_table"))
    for line_break in page.css("br"):
        line_break.insert_after("\n")
    for number, row in enumerate(rows, start=1):
        yield Line(number, [cell.text() for cell in row.iter() if cell.tag in ("td", "th")])
