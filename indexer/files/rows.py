"""Rows from any mix of files and folders. A file that cannot be read does not stop the others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from corpus.errors import InputError
from indexer.files.column_names import column_name
from indexer.files.columns import Recogniser, Vocabulary
from indexer.files.formats import file_rows
from indexer.files.options import ReadOptions
from indexer.files.reports import Notice, Place, Rejection, Report, Row
from indexer.files.sources import STDIN, UNDECODABLE, chunks_of, files_in, suffix_of
from indexer.valid_text import valid_text
from phrases import say

_SAMPLE_ROWS = 1000
_SAMPLE_CHARS = 10_000_000
_UNKNOWN_ROWS = 50


def read_rows(
    paths: Sequence[Path],
    vocabulary: Vocabulary,
    options: ReadOptions,
    on_bytes: Callable[[int, int | None], None] | None = None,
) -> Iterator[Row | Rejection | Notice]:
    """A missing path or a bad column map raises at once; every later fault is a `Rejection`."""
    return chain.from_iterable(rows_by_file(paths, vocabulary, options, on_bytes))


def rows_by_file(
    paths: Sequence[Path],
    vocabulary: Vocabulary,
    options: ReadOptions,
    on_bytes: Callable[[int, int | None], None] | None = None,
    *,
    lenient: bool = False,
) -> Iterator[Iterable[Row | Report]]:
    recogniser = Recogniser(vocabulary, options.columns, lenient=lenient, header=options.header)
    files, passed_over = files_in(paths)
    sized = all(file != STDIN and file.is_file() for file in files)
    total = sum(file.stat().st_size for file in files) if sized else None
    done = 0

    def on_read(size: int) -> None:
        nonlocal done
        done += size
        if on_bytes:
            on_bytes(done, total)

    notices = [[Notice(Place(str(file)), say("file.passed_over"))] for file in passed_over]
    return chain(notices, (_guarded(file, recogniser, options, on_read) for file in files))


def first_rows(items: Iterator[Row | Report]) -> list[Row | Report]:
    """Take enough from the start of a table to judge it by."""
    head, size = [], 0
    for item in items:
        head.append(item)
        original = item.record if isinstance(item, Row) else getattr(item, "original", None) or ""
        cells = [original] if isinstance(original, str) else original.values()
        size += sum(len(str(cell)) for cell in cells)
        if len(head) >= _SAMPLE_ROWS or size > _SAMPLE_CHARS:
            break
    return head


def rows_in(
    path: Path, recogniser: Recogniser, options: ReadOptions, on_read: Callable[[int], None]
) -> Iterator[Row | Report]:
    """One file's, raising where it cannot be read on.

    JSON has no header, so its layout is unknown only if none of the first records is known.
    """
    place = _place_of(path)
    items = file_rows(chunks_of(path, on_read), suffix_of(path), place, recogniser, options)
    unknown: list[Row] = []
    any_known = any_rejected = False
    for item in items:
        if not isinstance(item, Row):
            any_rejected |= isinstance(item, Rejection)
            yield item
        elif recogniser.lenient:
            any_known = True
            yield item
        elif any_known:
            yield item.rejected(str(item.layout.complaint())) if item.layout.missing else item
        elif item.layout.missing:
            unknown.append(item)
            if len(unknown) >= _UNKNOWN_ROWS:
                break
        else:
            any_known = True
            for column in recogniser.unused_choices(item.layout):
                yield Notice(
                    item.place.at(None), say("file.no_such_column", column=column_name(column))
                )
            yield from (row.rejected(str(row.layout.complaint())) for row in unknown)
            yield item
    if unknown and not any_known:
        raise unknown[0].layout.complaint()
    if not any_known and not any_rejected:
        yield Notice(place, say("file.no_rows"))


def _guarded(
    path: Path, recogniser: Recogniser, options: ReadOptions, on_read: Callable[[int], None]
) -> Iterator[Row | Report]:
    try:
        yield from rows_in(path, recogniser, options, on_read)
    except InputError as error:
        yield Rejection(_place_of(path), str(error))
    except UnicodeError:
        yield Rejection(_place_of(path), UNDECODABLE)
    except OSError as error:
        yield Rejection(_place_of(path), f"{error.strerror or error}.")


def _place_of(path: Path) -> Place:
    return Place("standard input" if path == STDIN else valid_text(str(path)))
