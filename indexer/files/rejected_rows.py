"""What a file of rejects adds to its rows, and the way back from that once they are mended."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from pydantic import ValidationError

from corpus.errors import InputError
from indexer.files.article_columns import ARTICLE_COLUMNS
from indexer.files.cells import text_of
from indexer.files.choices import Choices
from indexer.files.columns import Recogniser
from indexer.files.messages import WORDINGS, say
from indexer.files.options import zone_named
from indexer.files.reports import Rejection, Report, Row

READ_AS = "_read_as"
HEADINGS = ("rejected_row", "rejected_column", "rejected_because")
_ADDED = {READ_AS} | {wording for kind in HEADINGS for wording in WORDINGS[kind].values()}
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
                    item = Rejection(item.place, say("cut_short", column=column), record, column)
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
