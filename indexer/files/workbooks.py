"""Excel and OpenDocument workbooks: every visible sheet that has a header we know."""

import pickle
import subprocess
import sys
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corpus.errors import InputError, OverLimit
from indexer.files.columns import Recogniser, UnknownLayout
from indexer.files.headers import Line
from indexer.files.reports import Notice, Place, Report, Row
from indexer.files.tables import table_rows
from phrases import say

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_MEMORY_BYTES = 2**30
_SCRIPT = Path(__file__).with_name("workbook_process.py")


def workbook_rows(
    chunks: Iterator[bytes], place: Place, recogniser: Recogniser
) -> Iterator[Row | Report]:
    unknown: list[tuple[Place, UnknownLayout]] = []
    any_known = False
    for name, lines in _sheets(chunks):
        sheet = place._replace(sheet=name)
        if lines is None:
            yield Notice(sheet, say("file.sheet_hidden"))
            continue
        try:
            yield from table_rows(lines, sheet, recogniser)
            any_known = True
        except UnknownLayout as error:
            unknown.append((sheet, error))
    if unknown and not any_known:
        sheet, widest = max(unknown, key=lambda each: len(each[1].columns))
        raise UnknownLayout(
            say("file.sheet_fault", sheet=sheet.sheet, cause=str(widest)), widest.columns
        )
    for sheet, complaint in unknown:
        yield Notice(sheet, say("file.sheet_left_out", cause=str(complaint)))


def workbook_cells(chunks: Iterator[bytes]) -> Iterator[Line]:
    """The rows of every visible sheet, for a table that has no header."""
    for _, lines in _sheets(chunks):
        yield from lines or ()


def _sheets(chunks: Iterator[bytes]) -> Iterator[tuple[str, Iterator[Line] | None]]:
    """Each sheet's name and lines, or None if it is hidden. Empty sheets are left out."""
    with TemporaryDirectory(prefix="tingchao-") as folder:
        _save(chunks, path := Path(folder, "workbook"))
        with closing(_messages(path)) as messages:
            for kind, group in groupby(messages, key=lambda message: message[0]):
                if kind == "hidden":
                    yield from ((hidden, None) for _, hidden in group)
                elif kind == "sheet":
                    *_, (_, name) = group
                else:
                    yield name, (Line(at, cells) for at, (_, cells) in enumerate(group, start=1))


def _save(chunks: Iterator[bytes], path: Path) -> None:
    too_large = OverLimit(say("file.workbook_too_large", limit=MAX_UNPACKED_BYTES // 2**20))
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            if file.tell() > MAX_UNPACKED_BYTES:
                raise too_large
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if not any(name.startswith(("xl/", "mimetype")) for name in archive.namelist()):
            raise InputError(say("file.not_a_workbook"))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large


def _messages(path: Path) -> Generator[tuple[str, Any], None, None]:
    command = [sys.executable, "-P", str(_SCRIPT), str(path), str(MAX_MEMORY_BYTES)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    kind, value = pickle.load(process.stdout)
                    if kind == "error":
                        raise InputError(say(f"file.{value[0]}", fault=value[1]))
                    yield kind, value
            if process.wait():
                raise OverLimit(say("file.workbook_memory", limit=MAX_MEMORY_BYTES // 2**30))
        finally:
            process.kill()
