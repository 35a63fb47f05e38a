"""What a user can tell us about files and tables, where they themselves do not."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import reduce
from typing import Literal, Self
from zoneinfo import ZoneInfo

import orjson
import xxhash
from pydantic import BaseModel, ConfigDict

from corpus.columns import spelling_of
from corpus.dates import DEFAULT_ZONE
from corpus.errors import InputError
from indexer.files.column_names import column_name
from indexer.files.columns import NO_FIELD
from phrases import say

DateOrder = Literal["dmy", "mdy", "ymd"]
Format = Literal["csv", "html", "json", "jsonl", "text", "lines"]


@dataclass(frozen=True)
class ReadOptions:
    zone: tzinfo = DEFAULT_ZONE
    """The zone of times that name none."""
    encoding: str | None = None
    format: Format | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a column's name to a field, or to "extra" for none. `SHEET!COLUMN` is of one sheet."""
    date_order: DateOrder | None = None
    crawled_at: datetime | None = None
    """Completes times such as 1月15日 and 昨天."""
    keep_html: bool = False
    header: bool | None = None
    """Whether tables have one, if it is not to be judged."""
    skipped_sheets: Collection[str] = ()
    forget: bool = False
    """Drops the choices that are remembered for a table's headers."""

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(say("import_error.no_such_encoding", encoding=self.encoding)) from None


def column_map_of(pairs: Iterable[str]) -> dict[str, str]:
    """Read the values of `--map`."""
    columns = {}
    for pair in pairs:
        column, _, target = pair.replace("＝", "=").rpartition("=")
        if not column.strip():
            raise InputError(say("import_error.bad_map", pair=pair))
        columns[column.strip()] = target.strip().lower()
    return columns


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(say("file.no_such_zone", name=name)) from None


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
            say("file.chosen_column", column=column_name(column), field=say(f"file.{target}"))
            for column, target in self.columns.items()
            if column not in other.columns
        ]
        if self.date_order and not other.date_order:
            parts.append(say("file.chosen_order", order=say(f"file.{self.date_order}")))
        return reduce(lambda a, b: say("file.both", first=a, second=b), parts) if parts else None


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
