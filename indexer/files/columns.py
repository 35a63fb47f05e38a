"""Which column holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from corpus.columns import spelling_of
from corpus.errors import InputError
from corpus.folding import fold
from indexer.files.messages import listed, say

NO_FIELD = "extra"
_REMARK = re.compile(r"(?<=.)[(\[【].*[)\]】]")
_LONGEST_NAME = 60


class UnknownLayout(InputError):
    """The columns lack a field that every row needs."""

    def __init__(self, message: str, columns: Sequence[str]) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The fields of one kind of row, and the names they go by."""

    names: Mapping[str, Sequence[str]]
    """Each field's column names, best first. Case, width, script and punctuation do not count."""
    required: Sequence[Sequence[str]]
    """A table needs one field from each group."""


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    candidates: Mapping[str, tuple[str, ...]]
    """The columns that may hold each field, best first."""
    missing: tuple[Sequence[str], ...]

    @property
    def fields(self) -> dict[str, str | None]:
        """Each column with the field that it is the first choice for."""
        best = {columns[0]: field for field, columns in self.candidates.items()}
        return {column: best.get(column) for column in self.columns}

    def column_for(self, field: str, record: Mapping[str, Any]) -> str | None:
        """The best of the field's columns that this record fills."""
        for column in self.candidates.get(field, ()):
            cell = record.get(column)
            if cell is not None and (not isinstance(cell, str) or cell.strip()):
                return column
        return None

    def complaint(self) -> UnknownLayout:
        wanted = " and ".join(" or ".join(group) for group in self.missing)
        columns, example = listed(self.columns) or "none", self.missing[0][-1]
        message = say("unknown_layout", wanted=wanted, columns=columns, example=example)
        return UnknownLayout(message, self.columns)


class Recogniser:
    """A vocabulary, overruled by the user's own choices."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        chosen: Mapping[str, str],
        *,
        lenient: bool = False,
        header: bool | None = None,
    ) -> None:
        """A lenient one lets tables with unknown names through, to be judged by their values."""
        self.lenient, self.header = lenient, header
        for column, field in chosen.items():
            if field != NO_FIELD and field not in vocabulary.names:
                raise InputError(
                    f"--map {column}={field} names no field. "
                    f"The fields are {', '.join(vocabulary.names)} and {NO_FIELD}."
                )
        self._required = vocabulary.required
        self._chosen = chosen
        self._meanings = _meanings_in(vocabulary) | {
            spelling_of(column): (field, -1) for column, field in chosen.items()
        }
        self.layout = lru_cache(maxsize=256)(self._layout)

    def _layout(self, columns: tuple[str, ...]) -> Layout:
        ranked: dict[str, list[tuple[int, int, str]]] = {}
        for position, column in enumerate(columns):
            field, rank = self._meaning(column)
            if field != NO_FIELD:
                ranked.setdefault(field, []).append((rank, position, column))
        candidates = {
            field: tuple(column for *_, column in sorted(found)) for field, found in ranked.items()
        }
        missing = tuple(group for group in self._required if candidates.keys().isdisjoint(group))
        return Layout(columns, candidates, missing)

    def _meaning(self, column: str) -> tuple[str, int]:
        if len(column) > _LONGEST_NAME and column not in self._chosen:
            return NO_FIELD, 0
        if meaning := self._meanings.get(spelling_of(column)):
            return meaning
        # 正文(全文) is the body, unless a column is called plainly that.
        field, rank = self._meanings.get(spelling_of(_REMARK.sub("", fold(column))), (NO_FIELD, 0))
        return field, rank + 1000

    def unrecognised(self, layout: Layout) -> Layout:
        """For a row that holds a field's name by chance."""
        return layout if layout.missing else Layout(layout.columns, {}, tuple(self._required))

    def unused_choices(self, layout: Layout) -> list[str]:
        present = set(map(spelling_of, layout.columns))
        return [column for column in self._chosen if spelling_of(column) not in present]


@lru_cache(maxsize=8)
def _meanings_in(vocabulary: Vocabulary) -> dict[str, tuple[str, int]]:
    return {
        spelling_of(name): (field, rank)
        for field, names in vocabulary.names.items()
        for rank, name in reversed(list(enumerate((*names, field))))
    }
