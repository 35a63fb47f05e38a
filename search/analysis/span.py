"""The stretch of time that a search's matches fill, without the strays that a wrong year makes."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from corpus.document import UNDATED
from engine.connection import Json
from search.paging.ranking import Ranking
from search.query.filters import DATE_ONLY

TICK = timedelta(milliseconds=1)

_TIMES = {"stats": {"field": "published_at"}}
_MIRRORED = {"gt": "lt", "gte": "lte", "lt": "gt", "lte": "gte"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LEAST_MARGIN = timedelta(days=60) // TICK
_OUTER_SHARE = 0.05
_MOST_OUTER_MATCHES = 5_000
# Strays are left out only if that gives the rest three times the room.
_LEAST_GAIN = 3


@dataclass(frozen=True)
class Span:
    first: datetime | None
    last: datetime | None
    undated: int
    has_strays: bool = False
    date_only: int = 0
    hourly: bool = True


def suits_hours(date_only: int, dated: int) -> bool:
    """Figures by the hour leave out the articles that have only a date, so those must be few."""
    return 4 * date_only < dated


def span_of(ranking: Ranking) -> Span:
    lacking = {"undated": {"missing": {"field": "published_at"}}, "dates": {"filter": DATE_ONLY}}
    answer = ranking.aggregate({"times": _TIMES, **lacking})
    every, undated = answer["times"], answer["undated"]["doc_count"]
    if not every["count"]:
        return Span(None, None, undated)
    kept, date_only = _without_strays(ranking, every), answer["dates"]["doc_count"]
    return Span(
        first=moment_at(kept["min"]),
        last=moment_at(kept["max"]),
        undated=undated,
        has_strays=kept is not every,
        date_only=date_only,
        hourly=suits_hours(date_only, every["count"]),
    )


def _without_strays(ranking: Ranking, every: Json) -> Json:
    """A stray lies further from the middle nine tenths of the matches than those are long."""
    length = every["max"] - every["min"]
    if every["count"] < 3 or length <= 2 * _LEAST_MARGIN:
        return every
    outer = min(max(1, int(every["count"] * _OUTER_SHARE)), _MOST_OUTER_MATCHES)
    start, end = (_time_after(ranking, outer, order) for order in ("asc", "desc"))
    margin = max(end - start, _LEAST_MARGIN)
    near = dated(gte=start - margin, lte=end + margin)
    kept: Json = ranking.aggregate({"times": _TIMES}, [near])["times"]
    are_few = 3 * kept["count"] >= 2 * every["count"]
    return kept if are_few and _LEAST_GAIN * (kept["max"] - kept["min"]) <= length else every


def _time_after(ranking: Ranking, skipped: int, order: str) -> int:
    body = {"from": skipped, "size": 1, "sort": [{"oldest": order}], "stored_fields": "_none_"}
    (hit,) = ranking.snapshot.search(body | {"query": ranking.query([dated()])})["hits"]["hits"]
    return int(hit["sort"][0])


def dated(**bounds: int) -> Json:
    """A filter for articles that have a time, within these bounds in milliseconds."""
    # `newest` is minus the time. In `oldest`, a date alone stands at the end of its day.
    mirrored = {_MIRRORED[name]: -millis for name, millis in bounds.items()}
    upper = {} if mirrored.keys() & {"lt", "lte"} else {"lt": UNDATED}
    return {"range": {"newest": mirrored | upper}}


def moment_at(millis: float) -> datetime:
    return _EPOCH + millis * TICK


def millis_of(moment: datetime) -> int:
    return (moment - _EPOCH) // TICK
