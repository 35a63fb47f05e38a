"""From the paths that a user names to streams of bytes."""

import io
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from corpus.errors import InputError, NotFound, OverLimit
from indexer.files.messages import say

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
            raise NotFound(f"There is no file or folder {str(path)!r}.")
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
            f"Found no file to read in {', '.join(map(str, paths))}. "
            f"In a folder, we read {', '.join(sorted(_SUFFIXES))}, also as .gz."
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
            raise InputError(say("gzip_cut"))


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
                raise InputError(say("gzip_damaged")) from None
            if len(unpacked) >= most:
                raise OverLimit(say("gzip_expands", limit=MAX_EXPANSION))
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
