"""The build: neighbours from every stored event, published by an alias swap."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import chunked

from engine.connection import Json
from engine.gateway import put_action
from engine.lease import Lease
from engine.store import Store
from recommend.batch import Batch
from recommend.catalogue import EngineCatalogue
from recommend.runners import DuckDbRunner, Runner
from recommend.settings import Pace, RecommendSettings, paced
from recommend.trails import Act

_SCAN_SIZE = 5_000
# An event stamped just before the last one seen may still be on its way. One that takes longer
# than this is counted by the next build; none is ever counted twice.
SETTLING_SECONDS = 1.0


@dataclass(frozen=True)
class BuildSummary:
    events: int
    stories: int
    """Those that got neighbours."""
    pace: Pace | None = None


def build_neighbours(
    store: Store,
    settings: RecommendSettings,
    runner: Runner | None = None,
    work_dir: Path | None = None,
) -> BuildSummary:
    """Readers see the old neighbours until the new are whole, and a failure leaves the old."""
    with Lease(store, "neighbours").wait_and_hold():
        arrival = _last_arrival(store)
        acts = stored_acts(store, {"range": {"arrival": {"lte": arrival}}})
        return build_from(acts, arrival, store, settings, runner or DuckDbRunner(), work_dir)


def is_build_due(store: Store, interval: float) -> bool:
    """Sooner where the events have doubled, as by a log's import: the live path would be slow."""
    if store.find_live("events") is None:
        return False
    built, events = store.live("neighbours"), store.index("events")
    # A build by the last release did not count readers, so `auto` cannot use it.
    arrival = built.meta["arrival"] if "readers" in built.meta else 0
    unbuilt = store.engine.count(events, {"range": {"arrival": {"gt": arrival}}})
    is_old = time.time() - built.created >= interval
    return unbuilt > 0 and (is_old or 2 * unbuilt >= store.engine.count(events))


def build_from(
    acts: Iterable[Act],
    arrival: int,
    store: Store,
    settings: RecommendSettings,
    runner: Runner,
    work_dir: Path | None = None,
) -> BuildSummary:
    with TemporaryDirectory(prefix="tingchao-build-", dir=work_dir) as folder:
        batch = Batch(Path(folder), EngineCatalogue(store).cards)
        for some in chunked(acts, _SCAN_SIZE):
            batch.add(some)
        build = batch.surveyed(arrival, settings)
        documents = (
            {
                "articles": articles,
                "neighbours": {
                    "ids": [*found.scores],
                    "scores": [*found.scores.values()],
                    "support": found.support,
                    "shared_readers": [*found.shared_readers.values()],
                    "audiences": [*found.audiences.values()],
                },
            }
            for articles, found in batch.neighbours(paced(settings, build.pace), runner)
        )
        stories = _publish(store, documents, asdict(build))
    return BuildSummary(batch.events, stories, build.pace)


def stored_acts(store: Store, query: Json | None = None) -> Iterator[Act]:
    index = store.index("events")
    store.engine.refresh(index)
    for hit in store.engine.scan(index, {"query": query or {"match_all": {}}}, _SCAN_SIZE):
        yield Act(**hit["_source"])


def _last_arrival(store: Store) -> int:
    index = store.index("events")
    store.engine.refresh(index)
    hits = store.engine.search(index, {"size": 1, "sort": [{"arrival": "desc"}]})["hits"]["hits"]
    time.sleep(SETTLING_SECONDS)
    return int(hits[0]["_source"]["arrival"]) if hits else 0


def _publish(store: Store, documents: Iterable[Json], meta: Json) -> int:
    previous = store.live("neighbours").name
    name = store.create_version("neighbours", meta)
    try:
        store.engine.bulk(put_action(name, str(n), each) for n, each in enumerate(documents))
        store.engine.refresh(name)
    except BaseException:
        store.drop(name)
        raise
    store.publish("neighbours", name)
    # Requests under way still read the previous version.
    for old in set(store.versions("neighbours")) - {name, previous}:
        store.drop(old)
    return store.engine.count(name)
