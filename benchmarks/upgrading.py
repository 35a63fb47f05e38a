"""The upgrade of a large index that the release has written, under traffic."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

from benchmarks.measure import PeakMemory, Timing, figure, seconds
from benchmarks.workbench import Client, served
from engine.connection import Json
from engine.store import Store
from engine.upgrade import pending_upgrade

_SECONDS_BETWEEN_ROUNDS = 5


def report_upgrade(store: Store, words: Sequence[str], posts: Iterator[Json]) -> None:
    """The service upgrades by itself, while a client searches and posts."""
    articles, queries = store.engine.count(store.alias("articles")), cycle(words[300:])
    waits: dict[str, list[float]] = {"search": [], "post": []}
    refused: Counter[str] = Counter()
    started = time.perf_counter()
    with served(store) as server, PeakMemory(server.pid) as peak:
        api = Client(server.port)
        while pending_upgrade(store):
            for name, ask in (
                ("search", partial(api.get, "/api/search", q=next(queries))),
                ("post", partial(api.post, "/api/articles", [next(posts)])),
            ):
                try:
                    waits[name].append(seconds(ask))
                except (OSError, RuntimeError):
                    refused[name] += 1
            time.sleep(_SECONDS_BETWEEN_ROUNDS)
    taken = time.perf_counter() - started
    assert store.engine.count(store.alias("articles")) >= articles + len(waits["post"])
    figure(f"upgrade of {articles:,} articles", f"{taken:,.0f} s, {peak.megabytes:,.0f} MB")
    for name, some in waits.items():
        longest = f"at most {max(some):.1f} s, {refused[name]} refused beside {len(some):,}"
        figure(f"a {name} meanwhile", f"{Timing.of(some)}, {longest}")
