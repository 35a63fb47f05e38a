"""Searching, as the command line, the API and the pages all do it.

A walk keeps its own total, whatever is imported meanwhile.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import TypeVar

from more_itertools import side_effect
from pydantic import BaseModel, Field

from engine.errors import SnapshotLost, TooManyClauses
from engine.snapshots import Snapshot
from search.paging.coverage import Pending, Unlisted, left_out_of, pending_of
from search.paging.cursor import Cursor
from search.paging.heat import MAX_HOT_RESULTS, is_past_limit, read_by_heat
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import Result, read_page, read_through
from search.paging.ranking import Position, Ranking
from search.paging.suggesting import Suggestion, suggestions_for
from search.query.criteria import HEAT_SORTS, Search
from search.query.doubts import Doubt, doubts_about
from search.query.errors import query_error
from search.query.synonyms.expansion import Expansion
from search.query.syntax import parse
from search.service import Service

MAX_PAGE_SIZE = 100
_WALK_PAGE_SIZE = 500
_WALK_BATCH_SIZE = 1_000
_HOT_FIRST = (*HEAT_SORTS, "risk")

Answer = TypeVar("Answer")


class SearchPage(BaseModel):
    hits: list[SearchHit]
    has_next: bool
    next_cursor: str | None
    prev_cursor: str | None
    resumed: bool = Field(
        default=False, description="The cursor's view had expired, and `resume` took effect."
    )
    past_heat_limit: bool = Field(
        default=False,
        description=f"Only {MAX_HOT_RESULTS:,} results are ranked by heat, and this page has more.",
    )
    expanded: list[Expansion] = Field(default=[], description="The keywords that took synonyms.")
    suggestions: list[Suggestion] = Field(default=[], description="Only where nothing matches.")
    warnings: list[str] = Field(default=[], description="What was ignored, or may be misread.")
    doubts: list[Doubt] = Field(default=[], description="The warnings about the query, as data.")
    pending: Pending = None
    left_out: Unlisted = None


def search_page(
    service: Service,
    search: Search,
    size: int = 20,
    cursor: str | None = None,
    resume: bool = False,
) -> SearchPage:
    """One page. With `resume`, an expired cursor carries on from its position in today's index."""
    if not cursor:
        return on_latest(service, search, lambda ranking: _page(ranking, size, None))
    parse(search.q)  # A fault in the query comes before one in the cursor.
    place = Cursor.decode(cursor, search)
    started = place.started.astimezone(service.zone)

    def read(snapshot: Snapshot) -> SearchPage:
        return _page(Ranking.of(snapshot, search, started), size, place)

    try:
        return read(service.snapshots.find(place.snapshot))
    except SnapshotLost:
        if not resume:
            raise
    return service.snapshots.read_latest(read).model_copy(update={"resumed": True})


def on_latest(
    service: Service,
    search: Search,
    read: Callable[[Ranking], Answer],
    now: datetime | None = None,
) -> Answer:
    """Call `read` with the search's matches among all acknowledged writes."""
    now = now or datetime.now(service.zone).replace(microsecond=0)
    # Faults in the search itself are told even while the engine is down.
    parse(search.q)
    search.period(now)
    try:
        return service.snapshots.read_latest(
            lambda snapshot: read(Ranking.of(snapshot, search, now))
        )
    except TooManyClauses as error:
        raise query_error("too_broad") from error


def walk(service: Service, search: Search) -> tuple[Ranking, Iterator[list[Result]]]:
    """Every result, in batches, from one snapshot. The first batch is read before returning."""

    def begin(ranking: Ranking) -> tuple[Ranking, Iterator[list[Result]]]:
        def keep_snapshot(_: object) -> None:
            service.snapshots.find(ranking.snapshot.handle)

        batches = _batches(ranking)
        return ranking, chain([next(batches)], side_effect(keep_snapshot, batches))

    return on_latest(service, search, begin)


def _batches(ranking: Ranking) -> Iterator[list[Result]]:
    if ranking.search.dedup in ("story", "exact") and ranking.search.sort not in _HOT_FIRST:
        yield from read_through(ranking, _WALK_BATCH_SIZE)
        return
    batch, more = _read(ranking, _WALK_PAGE_SIZE)
    yield batch
    while more:
        batch, more = _read(ranking, _WALK_PAGE_SIZE, batch[-1].hit.position)
        yield batch


def _read(
    ranking: Ranking, size: int, after: Position | None = None, backward: bool = False
) -> tuple[list[Result], bool]:
    read = read_by_heat if ranking.search.sort in _HOT_FIRST else read_page
    return read(ranking, size, after, backward)


def _page(ranking: Ranking, size: int, place: Cursor | None) -> SearchPage:
    backward = bool(place and place.backward)
    results, more = _read(ranking, size, place.position if place else None, backward)
    if backward:
        results.reverse()
    has_prev, has_next = (more, bool(results)) if backward else (bool(place and results), more)

    def cursor_at(result: Result, backward: bool) -> str:
        cursor = Cursor(ranking.snapshot.handle, ranking.now, backward, result.hit.position)
        return cursor.encode(ranking.search)

    return SearchPage(
        hits=[hit_of(result, ranking.highlighter, ranking) for result in results],
        expanded=ranking.resolved.expansions,
        suggestions=[] if results or place else suggestions_for(ranking),
        doubts=(doubts := doubts_about(ranking.search.q)),
        warnings=[each.warning for each in doubts],
        has_next=has_next,
        next_cursor=cursor_at(results[-1], backward=False) if has_next else None,
        prev_cursor=cursor_at(results[0], backward=True) if has_prev else None,
        past_heat_limit=any(is_past_limit(ranking, result) for result in results),
        pending=pending_of(ranking),
        left_out=left_out_of(ranking),
    )


def on_walk(
    service: Service,
    search: Search,
    read: Callable[[Ranking], Answer],
    cursor: str = "",
    least_turn: int = 0,
) -> Answer:
    """Call `read` with the matches that the cursor's page is read from.

    It gets the latest where there is no cursor, or its view is lost or older than `least_turn`.
    """
    if cursor:
        place = Cursor.decode(cursor, search)
        with suppress(SnapshotLost):
            snapshot = service.snapshots.find(place.snapshot)
            if snapshot.turn >= least_turn:
                return read(Ranking.of(snapshot, search, place.started.astimezone(service.zone)))
    return on_latest(service, search, read)
