"""Today's code and the release, on the same engine and files."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from more_itertools import divide

from benchmarks.generate import generated, write_records
from benchmarks.measure import Timing, comparison, seconds, timed
from benchmarks.released import TODAY
from benchmarks.workbench import Client, command, empty, merged_bytes, run, service, store_named
from corpus.article import Article
from engine.connection import Json
from engine.store import Store

_WARM_UP_ARTICLES = 4_000
_POSTING_CLIENTS = 20
_SINGLE_POSTS = 400
_ARTICLES_AN_IMPORTER = 15_000
_SECONDS_BETWEEN_POSTS = 0.5
_SEARCHING_CLIENTS = 16
_ROUNDS_OF_PAGES = 4
_RELEASED_META = {"format": 1, "fingerprints": 1, "dictionary": ""}


@dataclass(frozen=True)
class Waits:
    timing: Timing
    refused: int
    posts: int

    def __str__(self) -> str:
        return f"{self.timing}, {self.refused} of {self.posts} refused"


@dataclass(frozen=True)
class Side:
    """One version of the code, with a store of its own."""

    code: Path
    store: Store

    def timed_import(self, path: Path) -> tuple[float, float]:
        """The seconds that it takes, and those for which it holds the lease."""
        with tempfile.NamedTemporaryFile() as notes:
            start = (str(Path(__file__).with_name("timed_lease.py")), notes.name)
            taken = seconds(
                lambda: run(self.store, "index", str(path), code=self.code, start=start)
            )
            return taken, sum(map(float, notes))

    def single_posts_a_second(self, records: Sequence[Json]) -> float:
        with (
            service(self.store, code=self.code) as port,
            ThreadPoolExecutor(_POSTING_CLIENTS) as clients,
        ):
            _post(port, records[0])  # Loads the dictionaries.
            rest = records[1:]
            return len(rest) / seconds(lambda: list(clients.map(partial(_post, port), rest)))

    def waits_during_imports(self, files: Sequence[Path], records: Iterator[Json]) -> Waits:
        """Posts come at a steady pace, each from a client of its own, until an import ends."""
        count = partial(self.store.engine.count, self.store.alias("articles"))
        with ExitStack() as stack:
            port = stack.enter_context(service(self.store, code=self.code))
            _post(port, next(records))
            clients, before, waits = stack.enter_context(ThreadPoolExecutor(100)), count(), []
            importers = [
                stack.enter_context(command(self.store, "index", str(each), code=self.code))
                for each in files
            ]
            while all(each.poll() is None for each in importers):
                if waits or count() > before:
                    waits.append(clients.submit(_timed_post, port, next(records)))
                time.sleep(_SECONDS_BETWEEN_POSTS)
            taken, stored = zip(*(each.result() for each in waits), strict=True)
            return Waits(Timing.of(taken), stored.count(False), len(stored))


def compare(release: Path, news: Path, corpus: Sequence[Article], words: Sequence[str]) -> None:
    sides = Side(TODAY, store_named("today")), Side(release, store_named("release"))
    arriving = generated(corpus, seed=3)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{number}.jsonl") for number in range(2)]
            write_records(files[0], arriving, _WARM_UP_ARTICLES)
            for side in sides:  # Warms the engine's compiler, and leaves Python's bytecode.
                empty(side.store)
                side.timed_import(files[0])
                empty(side.store)
            _compare_imports(news, len(corpus), *sides)
            _compare_pages(words, *sides)
            _compare_sizes(*sides)
            _compare_single_posts([next(arriving) for _ in range(_SINGLE_POSTS)], *sides)
            for file in files:
                write_records(file, arriving, _ARTICLES_AN_IMPORTER)
            ours, theirs = (
                side.waits_during_imports(files, generated(corpus, seed=4)) for side in sides
            )
            work = "such a post while two imports run, by its p95"
            comparison(work, ours, f"the release: {theirs}", ours.timing.p95 / theirs.timing.p95)
    finally:
        for side in sides:
            empty(side.store)


def compare_wide_query(store: Store, release: Path, query: str) -> None:
    """The release searches a clone of the index, so both read the very same segments."""
    engine, live, clone = store.engine, store.live("articles"), empty(store_named("clone"))
    index, unblocked = f"{clone.alias('articles')}-000000", {"index.blocks.write": False}
    engine.request("PUT", f"/{live.name}/_settings", {"index.blocks.write": True})
    try:
        definition = {"settings": unblocked, "aliases": {clone.alias("articles"): {}}}
        engine.request("POST", f"/{live.name}/_clone/{index}", definition, timeout=600)
        engine.request("PUT", f"/{index}/_mapping", {"_meta": _RELEASED_META})
        with service(store) as port, service(clone, code=release) as its_port:
            pages = (partial(Client(each).get, "/api/search", q=query) for each in (port, its_port))
            ours, theirs = timed(*pages, runs=5, warm_up=2)
    finally:
        engine.request("PUT", f"/{live.name}/_settings", unblocked)
        empty(clone)
    work = "page 1 of 300 common words joined by OR, speed-up"
    comparison(work, ours, f"the release: {theirs}", theirs.median / ours.median)


def _compare_imports(news: Path, articles: int, today: Side, release: Side) -> None:
    (ours, our_lease), (again, _), (theirs, their_lease) = (
        side.timed_import(news) for side in (today, today, release)
    )

    def rate(taken: float) -> str:
        return f"{articles / taken:,.0f} articles/s"

    def held(taken: float) -> str:
        return f"{1000 * taken / articles:.2f} ms"

    work = f"import of {articles:,} articles"
    comparison(work, rate(ours), f"the release: {rate(theirs)}", theirs / ours)
    work, baseline = "the write lease is held, for each", f"the release: {held(their_lease)}"
    comparison(work, held(our_lease), baseline, our_lease / their_lease)
    comparison("the same files again", rate(again), "their first import", ours / again)


def _compare_pages(words: Sequence[str], today: Side, release: Side) -> None:
    """No word is searched twice. The first round only warms up."""

    def search(port: int, some: Iterator[str]) -> None:
        api = Client(port)
        for word in some:
            api.get("/api/search", q=word)

    def round_of(port: int, some: Sequence[str]) -> float:
        shares = divide(_SEARCHING_CLIENTS, some)
        return seconds(lambda: list(clients.map(partial(search, port), shares)))

    rounds = [words[start :: _ROUNDS_OF_PAGES + 1] for start in range(_ROUNDS_OF_PAGES + 1)]
    with ExitStack() as stack:
        clients = stack.enter_context(ThreadPoolExecutor(_SEARCHING_CLIENTS))
        ports = [stack.enter_context(service(s.store, 2, s.code)) for s in (today, release)]
        _, *taken = ([round_of(port, some) for port in ports] for some in rounds)
    ours, theirs = (sum(map(len, rounds[1:])) / sum(side) for side in zip(*taken, strict=True))
    work = f"{_SEARCHING_CLIENTS} clients with distinct queries, on two workers"
    comparison(work, f"{ours:,.0f} pages/s", f"the release: {theirs:,.0f}/s", ours / theirs)


def _compare_sizes(today: Side, release: Side) -> None:
    ours, theirs = (merged_bytes(side.store) for side in (today, release))
    work = "bytes for an article, merged to one segment"
    comparison(work, f"{ours:,.0f}", f"the release: {theirs:,.0f}", ours / theirs)


def _compare_single_posts(records: Sequence[Json], today: Side, release: Side) -> None:
    ours, theirs = (side.single_posts_a_second(records) for side in (today, release))
    work = f"{_POSTING_CLIENTS} clients that each post one article at a time"
    comparison(work, f"{ours:,.1f}/s", f"the release: {theirs:,.1f}/s", ours / theirs)


def _post(port: int, record: Json) -> None:
    Client(port).post("/api/articles", [record])


def _timed_post(port: int, record: Json) -> tuple[float, bool]:
    """The wait, and whether it ended well. A post is refused if it gets no turn for a minute."""
    started = time.perf_counter()
    try:
        _post(port, record)
    except RuntimeError:
        return time.perf_counter() - started, False
    return time.perf_counter() - started, True
