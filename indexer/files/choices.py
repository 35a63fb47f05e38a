"""What a user chose for a table, which is remembered for others with the same headers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import reduce
from typing import Self

import orjson
import xxhash
from pydantic import BaseModel, ConfigDict

from corpus.columns import spelling_of
from indexer.files.columns import NO_FIELD
from indexer.files.messages import say
from indexer.files.options import DateOrder, ReadOptions, zone_named

# Each costs a reading of every row.
CHOICES_KEPT = 5


class Choices(BaseModel):
    """The options that change what articles a row gives."""

    model_config = ConfigDict(frozen=True)

    columns: dict[str, str] = {}
    date_order: DateOrder | None = None
    time_zone: str | None = None
    """None is the installation's."""
    keep_html: bool = False

    def over(self, earlier: Self) -> Self:
        """These choices, and those of the earlier ones that they leave standing."""
        named, fields = set(map(spelling_of, self.columns)), {*self.columns.values()} - {NO_FIELD}
        standing = {
            column: target
            for column, target in earlier.columns.items()
            if spelling_of(column) not in named and target not in fields
        }
        own = self.model_dump(exclude_defaults=True) | {"columns": standing | self.columns}
        return earlier.model_copy(update=own)

    def applied_to(self, options: ReadOptions, usual_zone: tzinfo) -> ReadOptions:
        return replace(
            options,
            columns=self.columns,
            date_order=self.date_order,
            zone=zone_named(self.time_zone) if self.time_zone else usual_zone,
            keep_html=self.keep_html,
        )

    def beyond(self, other: Self) -> str | None:
        """In words, the columns and the order of dates that only these choices name."""
        parts = [
            say("chosen_column", column=column, field=say(target))
            for column, target in self.columns.items()
            if column not in other.columns
        ]
        if self.date_order and not other.date_order:
            parts.append(say("chosen_order", order=say(self.date_order)))
        return reduce(lambda a, b: say("both", first=a, second=b), parts) if parts else None


@dataclass(frozen=True)
class Memory:
    """How tables were read before, by the signature of their headers, the latest last."""

    zone: tzinfo
    """The installation's."""
    past: Mapping[str, Sequence[Choices]] = field(default_factory=dict)
    keep: Callable[[str, Choices], None] = lambda *_: None

    def stated_in(self, options: ReadOptions, columns: Iterable[str], sheet: str | None) -> Choices:
        """The options that bear on one table."""
        present = set(map(spelling_of, columns))
        return Choices(
            columns={
                name: target
                for column, target in sorted(options.columns.items(), key=lambda e: "!" in e[0])
                if spelling_of(name := within(sheet, column)) in present
            },
            date_order=options.date_order,
            time_zone=None if options.zone == self.zone else str(options.zone),
            keep_html=options.keep_html,
        )


def within(sheet: str | None, column: str) -> str:
    """`微博!正文` names a column of one sheet."""
    return column.removeprefix(f"{sheet}!") if sheet else column


def signature_of(columns: Iterable[str]) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(sorted(set(map(spelling_of, columns)))))
