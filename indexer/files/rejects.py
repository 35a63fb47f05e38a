"""The rejects file: JSON Lines, with each row under a comment that gives its place and cause."""

import json
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Self, TextIO

from indexer.files.cells import text_of
from indexer.files.messages import Language, worded
from indexer.files.rejected_rows import READ_AS
from indexer.files.reports import Rejection
from indexer.files.sources import REJECTS_SUFFIX
from indexer.valid_text import valid_text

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
    if isinstance(row := rejection.original, str):
        lines.append(row)
    elif row is not None:
        row = {**row, READ_AS: rejection.read_as} if rejection.read_as else row
        lines.append(json.dumps(row, ensure_ascii=False, default=text_of))
    return valid_text("\n".join([*lines, ""]))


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
