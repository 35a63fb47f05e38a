"""The rejects file: JSON Lines, with each row under a comment that gives its place and cause."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Self, TextIO

from pydantic import ValidationError

from corpus.errors import InputError
from indexer.files.cells import text_of
from indexer.files.column_names import column_name
from indexer.files.columns import ARTICLE_COLUMNS, Recogniser
from indexer.files.options import Choices, zone_named
from indexer.files.reports import Rejection, Report, Row
from indexer.files.sources import REJECTS_SUFFIX
from indexer.valid_text import valid_text
from phrases import LANGUAGES, Language, say, translate, worded

READ_AS = "_read_as"
HEADINGS = ("file.rejected_row", "file.rejected_column", "file.rejected_because")
_ADDED = {READ_AS} | {translate(code, language) for code in HEADINGS for language in LANGUAGES}
CUT = "…[cut at Excel's limit]"


def as_before_rejection(
    items: Iterable[Row | Report],
) -> Iterator[tuple[Choices | None, Row | Report]]:
    """Each item without what a file of rejects adds, and with how its first table was read."""
    read_as = None
    for item in items:
        if isinstance(item, Row) and not _ADDED.isdisjoint(item.layout.columns):
            read_as = _choices_in(text_of(item.record.get(READ_AS)))
            record = {name: cell for name, cell in item.record.items() if name not in _ADDED}
            columns = tuple(name for name in item.layout.columns if name not in _ADDED)
            item = Row(item.place, record, replace(item.layout, columns=columns))
            for column, cell in record.items():
                if isinstance(cell, str) and cell.endswith(CUT):
                    item = Rejection(
                        item.place,
                        say("file.cut_short", column=column_name(column)),
                        record,
                        column,
                    )
        elif isinstance(item, Row):
            read_as = None
        yield read_as, item


@lru_cache(maxsize=64)
def _choices_in(text: str) -> Choices | None:
    """None, too, for a cell that was damaged in the mending."""
    try:
        choices = Choices.model_validate_json(text)
        Recogniser(ARTICLE_COLUMNS, choices.columns)
        zone_named(choices.time_zone or "UTC")
    except (ValidationError, InputError):
        return None
    return choices


SUFFIX = REJECTS_SUFFIX


class RejectsFile(ExitStack):
    """Created with the first rejected row; `path` is None until then.

    Unless a path is given it gets a new name in the working folder, so that the mended rejects of
    an earlier run are never overwritten. A path that ends in .xlsx gets a workbook.
    """

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.path: Path | None = None
        self._wanted = path
        self._file: TextIO | None = None
        self._for_a_workbook: list[Rejection] = []

    def __enter__(self) -> Self:
        return self

    def add(self, rejection: Rejection) -> None:
        if self._wanted and self._wanted.suffix.lower() == ".xlsx":
            self._add_to_workbook(self._wanted, rejection)
            return
        if rejection.place.line is None and self._file is None:
            return  # A file that could not be read leaves no row to mend.
        if self._file is None:
            self.path = self._wanted or _new_file(rejection.place.file)
            file = self.path.open("w", buffering=1, encoding="utf-8")
            self._file = self.enter_context(file)
        self._file.write(rejects_entry(rejection))

    def _add_to_workbook(self, path: Path, rejection: Rejection) -> None:
        if rejection.place.line is None:
            return
        if self.path is None:
            # Slow to load, and most imports do without it.
            from indexer.files.rejects_workbook import rejects_workbook

            self.path = path
            self.callback(lambda: path.write_bytes(rejects_workbook(self._for_a_workbook)))
        self._for_a_workbook.append(rejection)


def rejects_entry(rejection: Rejection, language: Language | None = None) -> str:
    comment = f"{rejection.place}: {worded(rejection.cause, language)}"
    lines = [f"# {' '.join(comment.split())}"]
    if rejection.original is not None:
        lines.append(row_as_text(rejection))
    return valid_text("\n".join([*lines, ""]))


def row_as_text(rejection: Rejection) -> str:
    if (row := rejection.original) is None or isinstance(row, str):
        return row or ""
    row = {**row, READ_AS: rejection.read_as} if rejection.read_as else row
    return json.dumps(row, ensure_ascii=False, default=text_of)


def _new_file(source: str) -> Path:
    stem = Path(source).name.partition(".")[0].replace(" ", "-")[:60] or "import"
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}") for number in count(1))
    while True:
        path = next(names)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError:  # The working folder is read-only, as it often is in a container.
            return Path(mkdtemp(prefix="tingchao-"), path)
        return path
