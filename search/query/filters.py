"""A search's filters and period as engine clauses. They are run on revisions too."""

from collections.abc import Sequence
from datetime import datetime

from corpus.document import UNDATED
from corpus.text.cleaning import cleaned
from engine.connection import Json
from engine.snapshots import Snapshot
from search.query.outlets.sources import trait_clause
from search.query.regions import region_clause

# With a subject, these make one clause together, in `subjects.py`.
_OF_A_MENTION = ("subject", "role", "tone", "risk")

# A date alone stands at midnight, where a whole day's articles would pass for a peak.
DATE_ONLY: Json = {"term": {"date_only": True}}
TIMED: Json = {"bool": {"must_not": DATE_ONLY}}


def filter_clauses(
    snapshot: Snapshot, filters: Sequence[tuple[str, tuple[str, ...]]]
) -> list[Json]:
    """A filter that depends on stored records reads them here, from `snapshot.store`."""
    skipped = _OF_A_MENTION if any(name == "subject" for name, _ in filters) else ()
    return [_clause(snapshot, name, values) for name, values in filters if name not in skipped]


def _clause(snapshot: Snapshot, name: str, values: tuple[str, ...]) -> Json:
    label = name.removeprefix("exclude_")
    match label:
        case "source" | "author" | "category" | "tag":
            among = {"terms": {field_of(label): tuple(map(cleaned, values))}}
        case "tone":
            snapshot.require("tones", "The tone filter")
            among = {"terms": {"tone": values}}
        case "tier" | "platform":
            among = trait_clause(snapshot, label, values)
        case "region":
            among = region_clause(values)
        case _:
            raise NotImplementedError(name)
    return among if label == name else {"bool": {"must_not": among}}


def field_of(label: str) -> str:
    return "tags" if label == "tag" else label


def period_clauses(first: datetime | None, last: datetime | None) -> list[Json]:
    if not (first or last):
        return []
    bounds = {"lte": -round(first.timestamp() * 1000) if first else UNDATED - 1}
    if last:
        bounds["gte"] = -round(last.timestamp() * 1000)
    return [{"range": {"newest": bounds}}]
