"""What a user can tell us about files, where the files themselves do not."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from corpus.dates import DEFAULT_ZONE
from corpus.errors import InputError
from indexer.files.messages import say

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
            raise InputError(
                f"{self.encoding!r} is not an encoding. Try utf-8, gb18030, big5 or utf-16."
            ) from None


def column_map_of(pairs: Iterable[str]) -> dict[str, str]:
    """Read the values of `--map`."""
    columns = {}
    for pair in pairs:
        column, _, target = pair.replace("＝", "=").rpartition("=")
        if not column.strip():
            raise InputError(f"--map takes COLUMN=FIELD, such as 帖文=content, not {pair!r}.")
        columns[column.strip()] = target.strip().lower()
    return columns


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(say("no_such_zone", name=name)) from None
