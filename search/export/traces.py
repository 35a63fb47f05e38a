"""The stories that a trace found, as a file."""

from collections.abc import Iterator
from datetime import UTC

from corpus.dates import as_known
from engine.connection import Json
from phrases import translate
from search.export.files import Format, Headers, columns_of, file_of
from search.stories.tracing import Trace, TraceHit

_COLUMNS = (
    *columns_of("result_column", id=20, title=50, source=14, published_at=18),
    *columns_of("trace_column", order=10, shared=10, percent_of_this=14, percent_of_that=14),
    *columns_of("result_column", copies=10, url=30, author=12, story_id=18),
    *columns_of("trace_column", passages=80),
)
_ORDER = {True: "cell.earlier", False: "cell.later"}


def export_trace(found: Trace, file_format: Format, headers: Headers = "en") -> Iterator[bytes]:
    """JSON Lines has the hits as the API gives them."""
    if file_format == "jsonl":
        records = (hit.model_dump(mode="json") for hit in found.hits)
    else:
        records = (_row(hit, headers) for hit in found.hits)
    return file_of(records, _COLUMNS, file_format, headers)


def _row(hit: TraceHit, headers: Headers) -> Json:
    moment = hit.published_at
    return dict(hit) | {
        "title": hit.title.strip() or hit.snippet,
        "published_at": moment and as_known(moment, hit.date_only, moment.tzinfo or UTC),
        "order": None if hit.earlier is None else translate(_ORDER[hit.earlier], headers),
        "percent_of_this": round(100 * hit.share_of_this, 1),
        "percent_of_that": round(100 * hit.share_of_that, 1),
        "passages": "\n\n".join(each.other_text for each in hit.passages),
    }
