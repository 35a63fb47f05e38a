"""From the paths that a user names to streams of bytes, and to lines of text."""

import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TextIO

import charset_normalizer

from corpus.errors import InputError, NotFound, OverLimit
from phrases import say

STDIN = Path("-")
REJECTS_SUFFIX = ".rejects.jsonl"
# Chinese text packs to about a third, and one row written over and over to a 250th.
MAX_EXPANSION = 100
CHUNK_BYTES = 2**18
_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson"}
_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".xml", ".rss", ".atom"}
GZIP_MAGIC = b"\x1f\x8b"


def files_in(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, and those in folders that are of no kind we read."""
    files, passed_over = [], []
    for path in paths:
        if path != STDIN and not path.exists():
            raise NotFound(say("import_error.no_such_path", path=str(path)))
        if path == STDIN or not path.is_dir():
            files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            # Hidden files, Office's lock files and the litter in archives made on a Mac.
            if any(
                part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts
            ):
                continue
            if suffix_of(file) in _SUFFIXES and not file.name.endswith(REJECTS_SUFFIX):
                files += [file] if file.is_file() else []
            elif file.is_file():
                passed_over.append(file)
    if not files:
        raise InputError(
            say(
                "import_error.no_files",
                paths=", ".join(map(str, paths)),
                suffixes=", ".join(sorted(_SUFFIXES)),
            )
        )
    return files, passed_over


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def chunks_of(path: Path, on_read: Callable[[int], None]) -> Iterator[bytes]:
    """The file's bytes, unpacked if they are gzipped."""
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        unpack = None
        for number, chunk in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
            on_read(len(chunk))
            if number == 0 and chunk.startswith(GZIP_MAGIC):
                unpack = _Gunzip()
            yield unpack.feed(chunk) if unpack else chunk
        if unpack and not unpack.finished:
            raise InputError(say("file.gzip_cut"))


class _Gunzip:
    """Unlike `gzip.open`, it knows the expansion before anyone has parsed a row of it."""

    def __init__(self) -> None:
        self._member = zlib.decompressobj(wbits=31)

    @property
    def finished(self) -> bool:
        return self._member.eof

    def feed(self, chunk: bytes) -> bytes:
        unpacked, most = bytearray(), MAX_EXPANSION * CHUNK_BYTES
        while chunk := chunk.lstrip(b"\0") if self.finished else chunk:
            if self.finished:
                self._member = zlib.decompressobj(wbits=31)
            try:
                unpacked += self._member.decompress(chunk, most - len(unpacked))
            except zlib.error:
                raise InputError(say("file.gzip_damaged")) from None
            if len(unpacked) >= most:
                raise OverLimit(say("file.gzip_expands", limit=MAX_EXPANSION))
            chunk = self._member.unused_data
        return bytes(unpacked)


class ChunkStream(io.RawIOBase):
    """Chunks as a file, for `io` to decode and split into lines."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


MAX_ROW_CHARS = 20_000_000
ROW_TOO_LONG = say("file.row_too_long", limit=MAX_ROW_CHARS)
UNDECODABLE = say("file.undecodable")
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
