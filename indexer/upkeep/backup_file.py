"""The backup format: gzipped JSON Lines, with a header, a line a record, and the counts last."""

import gzip
import os
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from corpus.errors import InputError
from engine.connection import Json
from engine.errors import IncompatibleData

FORMAT = 1
# Above the largest article, and a stop to a file that expands without end.
_MAX_LINE_BYTES = 64 * 2**20
_DRAFTS, _LOCK = ".tingchao-backup-", ".lock"
_PRIVATE = 0o600


class Header(BaseModel):
    tingchao_backup: int
    made_at: datetime
    formats: dict[str, int]
    """The kinds of record that follow, each with the format of the index that it came from."""
    dictionary: list[str]
    known_kinds: list[str] = ["articles", "decisions", "events", "impressions", "monitors"]
    """The kinds that its release knew, empty or not. The first release did not list its own."""
    tone_model: str = ""
    """The team's own, packed. Empty for the shipped one."""


class Record(BaseModel):
    kind: str
    id: str
    document: Json


def write_backup(path: Path, header: Header, records: Iterable[Record]) -> Counter[str]:
    """The file appears only once it is whole and on disk, and only its owner can read it."""
    counts: Counter[str] = Counter()
    with _draft_beside(path) as draft:
        with open(draft, "xb", opener=partial(os.open, mode=_PRIVATE)) as file:
            os.fchmod(file.fileno(), _PRIVATE)  # A umask may have taken the owner's rights too.
            with gzip.GzipFile(path.name, "wb", compresslevel=3, fileobj=file) as packed:
                packed.write(_line(header.model_dump()))
                for record in records:
                    packed.write(_line(record.model_dump()))
                    counts[record.kind] += 1
                packed.write(_line({"counts": counts}))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return counts


def read_header(path: Path) -> Header:
    with _lines(path) as lines:
        first: Json = next(lines, {})
        if first["tingchao_backup"] > FORMAT:
            raise IncompatibleData(
                f"{path} was made by a newer release. Upgrade Tingchao; nothing was changed."
            )
        return Header.model_validate(first)


def read_records(path: Path) -> Iterator[Record]:
    """Raises, at the latest after the last record, unless the file is whole."""
    counts: Counter[str] = Counter()
    with _lines(path) as lines:
        next(lines)
        for line in lines:
            if "counts" in line:
                # Reading on to the end is also what makes gzip compare its checksum.
                if line["counts"] == counts and next(lines, None) is None:
                    return
                break
            record = Record.model_validate(line)
            counts[record.kind] += 1
            yield record
        raise EOFError


def damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is cut short, damaged or not a file from `tingchao backup`. Nothing was changed."
    )


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """Also removes the drafts of killed backups: the system has freed those folders' locks."""
    for folder in path.parent.glob(f"{_DRAFTS}*"):
        # A folder is locked before anything else is put in it. Another user's cannot be entered.
        with suppress(Timeout, OSError):
            if {each.name for each in folder.iterdir()} - {_LOCK}:
                with FileLock(folder / _LOCK, blocking=False):
                    shutil.rmtree(folder)
    with (
        tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=path.parent) as ours,
        FileLock(Path(ours, _LOCK)),
    ):
        yield Path(ours, "draft")


@contextmanager
def _lines(path: Path) -> Iterator[Iterator[Any]]:
    with gzip.open(path) as file:
        try:
            yield map(orjson.loads, iter(lambda: file.readline(_MAX_LINE_BYTES), b""))
        except (
            EOFError,
            KeyError,
            TypeError,
            ValidationError,
            gzip.BadGzipFile,
            orjson.JSONDecodeError,
            zlib.error,
        ) as error:
            raise damaged(path) from error


def _line(value: Json) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
