"""The total that goes with a page: a walk keeps its own, whatever is imported meanwhile."""

from contextlib import suppress

from engine.errors import SnapshotLost
from search.paging.counting import Count, count
from search.paging.cursor import Cursor
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service


def total_of_walk(service: Service, search: Search, cursor: str = "") -> Count:
    """A first page and a resumed one read the latest view, and are counted there."""
    if cursor:
        place = Cursor.decode(cursor, search)
        with suppress(SnapshotLost):
            snapshot = service.snapshots.find(place.snapshot)
            return count(Ranking(snapshot, search, place.started.astimezone(service.zone)))
    return on_latest(service, search, count)
