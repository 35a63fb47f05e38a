"""What reading gives: rows, and what the user must be told about the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from indexer.files.columns import Layout
from phrases import placed

Record = Mapping[str, Any]


class Place(NamedTuple):
    file: str
    line: int | None = None
    sheet: str | None = None

    def at(self, line: int | None) -> "Place":
        return Place(self.file, line, self.sheet)

    def __str__(self) -> str:
        table = f"{self.file}, sheet {self.sheet}" if self.sheet else self.file
        return f"{table}, {'row' if self.sheet else 'line'} {self.line}" if self.line else table


@dataclass(frozen=True, slots=True)
class Notice:
    """Something was read in a way that the user should know of."""

    place: Place
    message: str

    def __str__(self) -> str:
        return placed(self.place, self.message)


@dataclass(frozen=True, slots=True)
class Rejection:
    """A row that was left out or, where the place has no line, a file or the rest of one."""

    place: Place
    cause: str
    original: Record | str | None = None
    column: str | None = None
    read_as: str = ""
    """The choices by which its table was read, as JSON, so that once mended it is read alike."""

    def __str__(self) -> str:
        return placed(self.place, self.cause)


@dataclass(frozen=True, slots=True)
class Row:
    place: Place
    record: Record
    layout: Layout
    unjoined: Record | None = None
    """Its first line, where several were joined."""
    is_item: bool = False
    """It comes from a feed."""

    def get(self, field: str) -> Any:
        """The field's cell as the file has it, or None. `text_of` and `parse_time` take it."""
        column = self.layout.column_for(field, self.record)
        return None if column is None else self.record[column]

    def having(self, field: str, cell: Any) -> "Row":
        """With this in the cell that fills the field."""
        column = self.layout.column_for(field, self.record) or field
        return Row(self.place, {**self.record, column: cell}, self.layout)

    def rejected(self, cause: str) -> Rejection:
        return Rejection(self.place, cause, self.record)


Report = Notice | Rejection
