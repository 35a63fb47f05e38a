"""What do stored events add to the time of `auto`? `python -m benchmarks.recommend.speed DATA`.

Two services hold Caixin's articles, one of them with its log too. Each request names another
article, drawn from the last day's events, so the busiest articles are asked for most.
"""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measure import comparison, heading, timed
from benchmarks.recommend.logs import load_log
from benchmarks.workbench import Client, empty, service, store_named
from engine.store import Store
from indexer.writing.writer import write_articles
from recommend.build import build_neighbours
from recommend.events import Event, record_events
from recommend.settings import RecommendSettings
from recommend.trending import DAY

_EVENTS_A_BULK = 5_000


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with logs in behaviour/.")],
    runs: Annotated[int, typer.Option(min=1, help="Requests to each service for a row.")] = 200,
) -> None:
    log, bare = load_log(data, "caixin", "speed"), empty(store_named("speed-bare"))
    last_day = [each for each in log.events if each.millis > log.events[-1].millis - DAY]
    asked = random.Random(0).sample(last_day, len(last_day))
    try:
        write_articles(bare, log.articles)
        with service(log.store) as port, service(bare) as bare_port:
            compare = partial(_compare, [Client(port), Client(bare_port)], asked, runs)
            heading("`auto` with the Caixin log, against no events")
            _record(log.store, log.events[: -len(last_day)])
            build_neighbours(log.store, RecommendSettings())
            _record(log.store, last_day)
            compare("a day after a build")
            build_neighbours(log.store, RecommendSettings())
            compare("after a build")
    finally:
        empty(log.store)
        empty(bare)


def _record(store: Store, events: Sequence[Event]) -> None:
    for start in range(0, len(events), _EVENTS_A_BULK):
        record_events(store, events[start : start + _EVENTS_A_BULK], wait=True)


def _compare(clients: Sequence[Client], asked: Sequence[Event], runs: int, state: str) -> None:
    for work, named in ((state, False), (f"{state}, for a named reader", True)):
        works = [partial(_ask, client, cycle(asked), named=named) for client in clients]
        stored, none = timed(*works, runs=runs, warm_up=runs)
        comparison(work, stored, none, stored.median / none.median)


def _ask(client: Client, events: Iterator[Event], *, named: bool) -> None:
    event = next(events)
    reader = {"user_id": event.user_id} if named else {}
    client.get(f"/api/articles/{event.item_id}/related", **reader)


if __name__ == "__main__":
    typer.run(main)
