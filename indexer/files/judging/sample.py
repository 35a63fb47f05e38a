"""A table's first rows, column by column, and what has been found out about them."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Self

from corpus.errors import InputError
from corpus.text.folding import fold
from indexer.files.cells import label_of, prose_of, words_in
from indexer.files.column_names import column_name
from indexer.files.columns import ARTICLE_COLUMNS, Layout
from indexer.files.reports import Row
from phrases import say

_CELLS_JUDGED = 100
_BETWEEN_WORDS = re.compile(
    r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?![a-zA-Z])|(?<![a-zA-Z])(?=[a-zA-Z])"
)
_NAMELESS = re.compile(r"(?:column |Unnamed: |字段|列)?\d+(?:_文本)?")
# A repost carries its original along, and a comment its parent.
_ANOTHERS = re.compile(
    r"^extra\b|retweet|\b(?:parent|root|quoted|reply to)\b"
    r"|源微博|源用户|原微博|被回复|被转发|父|上级"
)


@dataclass(frozen=True)
class Column:
    name: str
    cells: Mapping[int, str]
    """Those that are filled, by row."""
    fill: float

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._words))

    def share(self, test: Callable[[str], object]) -> float:
        return fmean(bool(test(text)) for text in self.texts)

    @property
    def is_nameless(self) -> bool:
        return bool(_NAMELESS.fullmatch(self.name))

    @cached_property
    def texts(self) -> list[str]:
        return list(islice(self.cells.values(), _CELLS_JUDGED))

    @cached_property
    def length(self) -> float:
        return fmean(map(words_in, self.texts))

    @property
    def variety(self) -> float:
        return len(set(self.texts)) / len(self.texts)

    @cached_property
    def _words(self) -> str:
        """`WB_postText` and `博主Nick` as `wb post text` and `博主 nick`."""
        return fold(" ".join(_BETWEEN_WORDS.sub(" ", self.name.replace("@", " at ")).split()))


@dataclass(frozen=True)
class Finding:
    column: str
    field: str
    holds: bool
    """Whether the column holds the field, or was wrongly taken to."""
    note: str
    """Empty where the other notes say enough."""

    @classmethod
    def guess(cls, column: Column, field: str) -> Self:
        return cls(
            column.name,
            field,
            True,
            say("file.guessed", column=column_name(column.name), field=say(f"file.{field}")),
        )


@dataclass(frozen=True)
class Sample:
    columns: Mapping[str, Column]
    """Those that hold anything."""
    layout: Layout
    chosen: Collection[str]
    """The columns whose field the user has named."""
    is_sheet: bool
    findings: tuple[Finding, ...] = ()

    def of(self, field: str) -> list[Column]:
        names = self.layout.candidates.get(field, ())
        return [self.columns[name] for name in names if name in self.columns]

    def doubtable(self, field: str) -> list[Column]:
        """The field's columns, unless the user has named one."""
        return [] if self.is_chosen(field) else self.of(field)

    def is_chosen(self, field: str) -> bool:
        return any(name in self.chosen for name in self.layout.candidates.get(field, ()))

    def free_for(self, field: str) -> list[Column]:
        """The columns to guess among, if the field needs one."""
        return [] if self.of(field) else self.free

    @cached_property
    def free(self) -> list[Column]:
        taken = {name for names in self.layout.candidates.values() for name in names}
        taken |= {*self.chosen, *(finding.column for finding in self.findings)}
        return [
            column
            for name, column in self.columns.items()
            if name not in taken and not column.says(_ANOTHERS)
        ]

    def after(self, finding: Finding) -> Self:
        layout = revised(self.layout, [finding])
        return replace(self, layout=layout, findings=(*self.findings, finding))


def columns_in(rows: Sequence[Row]) -> dict[str, Column]:
    cells: dict[str, dict[int, str]] = {}
    for number, row in enumerate(rows):
        for name, cell in row.record.items():
            with suppress(InputError):  # Its row is rejected in its turn.
                if text := label_of(prose_of(cell)):
                    cells.setdefault(name, {})[number] = text
    return {name: Column(name, filled, len(filled) / len(rows)) for name, filled in cells.items()}


def revised(layout: Layout, findings: Iterable[Finding]) -> Layout:
    candidates = dict(layout.candidates)
    for finding in findings:
        if finding.column in layout.columns:
            others = tuple(c for c in candidates.pop(finding.field, ()) if c != finding.column)
            if columns := (finding.column, *others) if finding.holds else others:
                candidates[finding.field] = columns
    missing = tuple(g for g in ARTICLE_COLUMNS.required if candidates.keys().isdisjoint(g))
    return replace(layout, candidates=candidates, missing=missing)
