"""From bytes to lines of text."""

import io
import re
from collections.abc import Iterator
from typing import TextIO

import charset_normalizer

from indexer.files.messages import say
from indexer.files.sources import CHUNK_BYTES, ChunkStream

MAX_ROW_CHARS = 20_000_000
ROW_TOO_LONG = say("row_too_long", limit=MAX_ROW_CHARS)
UNDECODABLE = say("undecodable")
_ENCODINGS = ["utf_8", "gb18030", "cp950", "big5hkscs", "utf_16", "utf_16_le"]

has_undecodable = re.compile("[\ud800-\udfff]").search


def encoding_of(head: bytes) -> str:
    # A sample must not end inside a character. These bytes are never part of one.
    if len(head) >= CHUNK_BYTES:
        ends = (end for end in range(CHUNK_BYTES - 2, 0, -2) if head[end] in b'\n",')
        head = head[: next(ends, CHUNK_BYTES)]
    # Bodies often quote the charset of the page they came from, so declarations are ignored.
    match = charset_normalizer.from_bytes(
        head, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    return match.encoding if match else "utf_8"


def decoded(chunks: Iterator[bytes], encoding: str) -> TextIO:
    """Bytes that do not fit are let through marked, so that they cost only their own row."""
    stream = io.BufferedReader(ChunkStream(chunks))
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape")


def lines_of(text: TextIO) -> Iterator[tuple[int, str | None]]:
    """Numbered lines, with None in place of one that is over the limit."""
    number = 0
    while line := text.readline(MAX_ROW_CHARS):
        number += 1
        if len(line) < MAX_ROW_CHARS:
            # Files that were joined have a byte-order mark wherever one began.
            yield number, line.lstrip("\ufeff")
            continue
        yield number, None
        while line and not line.endswith("\n"):
            line = text.readline(CHUNK_BYTES)
