"""Does the API serve the lists that a replay scores? `python -m benchmarks.recommend.served DATA`.

A second, real installation gets the log's articles, events and builds as the replay reaches them.
"""

import time
from bisect import bisect_right
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.measure import Timing
from benchmarks.recommend.logs import TEST_DAYS, Log, load_log
from benchmarks.workbench import Client, empty, service, store_named
from engine.store import Store
from indexer.writing.writer import write_articles
from recommend.build import build_neighbours
from recommend.events import record_events
from recommend.replay.player import SIZE, Replay
from recommend.settings import RecommendSettings

_EVENTS_A_BULK = 5_000


class Installation:
    def __init__(self, store: Store, log: Log) -> None:
        self._store, self._log = store, log
        self._published = [article.published_at.timestamp() * 1000 for article in log.articles]
        self._articles = self._events = self._built = 0

    def catch_up(self, replay: Replay) -> None:
        articles = bisect_right(self._published, replay.history.now)
        write_articles(self._store, self._log.articles[self._articles : articles])
        self._articles = articles
        if self._built != replay.history.build.arrival:
            self._built = replay.history.build.arrival
            self._record_until(self._built)
            build_neighbours(self._store, replay.settings)
        self._record_until(replay.played)

    def _record_until(self, end: int) -> None:
        for start in range(self._events, end, _EVENTS_A_BULK):
            some = self._log.events[start : min(start + _EVENTS_A_BULK, end)]
            record_events(self._store, some, wait=True)
        self._events = end


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with logs in behaviour/.")],
    every: Annotated[int, typer.Option(min=1, help="Every nth move is compared.")] = 100,
) -> None:
    log, store = load_log(data, "caixin", "replayed"), empty(store_named("served"))
    replay, installation = (
        Replay(log.store, log.acts, RecommendSettings()),
        Installation(store, log),
    )
    rows, seconds = [], []
    try:
        with service(store) as port:
            client = Client(port)
            for move in islice(replay.moves(TEST_DAYS["caixin"]), 0, None, every):
                installation.catch_up(replay)
                started = time.perf_counter()
                answer = client.get(f"/api/articles/{move.source.id}/related", user_id=move.user_id)
                seconds.append(time.perf_counter() - started)
                served = [replay.catalogue.story_of[hit["id"]] for hit in answer["hits"]]
                scored = [each.story for each in replay.shown(move, "auto", SIZE)]
                hits = (move.next_story in served, move.next_story in scored)
                rows.append((served == scored, set(served) == set(scored), *hits))
    finally:
        empty(log.store)
        empty(store)
    same_order, same_stories, served_hits, scored_hits = np.sum(rows, axis=0)
    print(f"{len(rows)} lists: {same_order} equal, {same_stories} with the same stories")
    print(f"hits: {served_hits} served, {scored_hits} in the replay")
    print(f"`auto` over HTTP: {Timing(*np.percentile(seconds, [50, 95]))}")


if __name__ == "__main__":
    typer.run(main)
