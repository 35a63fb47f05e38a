"""Text without columns: one article in a file, or one on each line."""

from collections.abc import Iterator
from typing import TextIO

from corpus.article import MAX_CONTENT_CHARS
from corpus.errors import InputError, OverLimit
from indexer.files.columns import Recogniser
from indexer.files.messages import say
from indexer.files.reports import Notice, Place, Rejection, Report, Row
from indexer.files.text import ROW_TOO_LONG, UNDECODABLE, has_undecodable, lines_of

_LONGEST_TITLE = 80


def whole_text_rows(
    text: TextIO, place: Place, recogniser: Recogniser, *, guessed: bool
) -> Iterator[Row | Report]:
    """A short first line is the title."""
    body = text.read(MAX_CONTENT_CHARS + 1)
    if len(body) > MAX_CONTENT_CHARS:
        raise OverLimit(say("text_too_long", limit=MAX_CONTENT_CHARS))
    if has_undecodable(body):
        raise InputError(UNDECODABLE)
    body = body.lstrip("\ufeff").strip()
    first, _, rest = body.partition("\n")
    if rest and guessed:
        yield Notice(place, say("plain_text"))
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
