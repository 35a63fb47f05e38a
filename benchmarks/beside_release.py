"""Today's code and the last release, on the same engine and files."""

import secrets
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from more_itertools import divide

from benchmarks import topics
from benchmarks.generate import generated, write_records
from benchmarks.measure import Timing, Work, comparison, seconds, timed
from benchmarks.paging import SIZE, ranking_of
from benchmarks.released import TODAY
from benchmarks.workbench import (
    Client,
    command,
    empty,
    merged_bytes,
    run,
    service,
    store_named,
    without_caches,
)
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


@dataclass(frozen=True)
class Waits:
    timing: Timing
    refused: int
    posts: int

    def __str__(self) -> str:
        return f"{self.timing}, {self.refused} of {self.posts} refused"


@dataclass(frozen=True)
class ImportSeconds:
    taken: float
    lease_held: float
    main_cpu: float


@dataclass(frozen=True)
class Side:
    """One version of the code, with a store of its own."""

    code: Path
    store: Store

    def timed_import(self, path: Path) -> ImportSeconds:
        with tempfile.NamedTemporaryFile() as notes:
            start = (str(Path(__file__).with_name("timed_lease.py")), notes.name)
            taken = seconds(
                lambda: run(self.store, "index", str(path), code=self.code, start=start)
            )
            *held, main_cpu = map(float, notes)
            return ImportSeconds(taken, sum(held), main_cpu)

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


@contextmanager
def _sides(release: Path) -> Iterator[Sequence[Side]]:
    sides = Side(TODAY, empty(store_named("today"))), Side(release, empty(store_named("release")))
    try:
        yield sides
    finally:
        for side in sides:
            empty(side.store)


@contextmanager
def _served(sides: Sequence[Side], workers: int = 1) -> Iterator[list[int]]:
    with ExitStack() as stack:
        yield [stack.enter_context(service(side.store, workers, side.code)) for side in sides]


def compare_writing(release: Path, news: Path, corpus: Sequence[Article]) -> None:
    arriving = generated(corpus, seed=3)
    with _sides(release) as sides, tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.jsonl") for number in range(2)]
        write_records(files[0], arriving, _WARM_UP_ARTICLES)
        for side in sides:  # Warms the engine's compiler, and leaves Python's bytecode.
            side.timed_import(files[0])
            empty(side.store)
        _compare_imports(news, len(corpus), *sides)
        _compare_sizes(*sides)
        _compare_single_posts([next(arriving) for _ in range(_SINGLE_POSTS)], *sides)
        for file in files:
            write_records(file, arriving, _ARTICLES_AN_IMPORTER)
        ours, theirs = (
            side.waits_during_imports(files, generated(corpus, seed=4)) for side in sides
        )
        work = "such a post while two imports run, by its p95"
        comparison(work, ours, f"the release: {theirs}", ours.timing.p95 / theirs.timing.p95)


def compare_reading(release: Path, news: Path, query: str, words: Sequence[str]) -> None:
    def fill(side: Side) -> None:
        run(side.store, "index", str(news), code=side.code)
        without_caches(side.store)

    with _sides(release) as sides:
        with ThreadPoolExecutor() as importers:
            list(importers.map(fill, sides))
        with _served(sides, workers=2) as ports:
            _compare_many_clients(words, ports)
        with _served(sides) as ports:
            apis = [*map(Client, ports)]
            _compare_exports(query, apis)
            _compare_pages("page 1", query, sides, apis)
            _compare_topics(topics.QUERY, apis)
            for side, api in zip(sides, apis, strict=True):
                password = secrets.token_hex()
                adding = ("users", "add", "lan", "--role", "administrator")
                run(side.store, *adding, code=side.code, typed=password)
                api.sign_in("lan", password)
            _compare_pages("page 1, signed in", query, sides, apis)


def _compare_imports(news: Path, articles: int, today: Side, release: Side) -> None:
    ours, again, theirs = (side.timed_import(news) for side in (today, today, release))

    def rate(run: ImportSeconds) -> str:
        return f"{articles / run.taken:,.0f} articles/s"

    def compare_each(work: str, *both: float) -> None:
        our_share, their_share = (f"{1000 * taken / articles:.2f} ms" for taken in both)
        comparison(f"{work}, for each", our_share, f"the release: {their_share}", both[0] / both[1])

    work = f"import of {articles:,} articles"
    comparison(work, rate(ours), f"the release: {rate(theirs)}", theirs.taken / ours.taken)
    compare_each("the write lease is held", ours.lease_held, theirs.lease_held)
    compare_each("CPU time of the main process", ours.main_cpu, theirs.main_cpu)
    comparison("the same files again", rate(again), "their first import", ours.taken / again.taken)


def _compare_sizes(today: Side, release: Side) -> None:
    ours, theirs = (merged_bytes(side.store) for side in (today, release))
    work = "bytes for an article, merged to one segment"
    comparison(work, f"{ours:,.0f}", f"the release: {theirs:,.0f}", ours / theirs)


def _compare_single_posts(records: Sequence[Json], today: Side, release: Side) -> None:
    ours, theirs = (side.single_posts_a_second(records) for side in (today, release))
    work = f"{_POSTING_CLIENTS} clients that each post one article at a time"
    comparison(work, f"{ours:,.1f}/s", f"the release: {theirs:,.1f}/s", ours / theirs)


def _compare_many_clients(words: Sequence[str], ports: Sequence[int]) -> None:
    """No word is searched twice. The first round only warms up."""

    def search(port: int, some: Iterator[str]) -> None:
        api = Client(port)
        for word in some:
            api.get("/api/search", q=word)

    def round_of(port: int, some: Sequence[str]) -> float:
        shares = divide(_SEARCHING_CLIENTS, some)
        return seconds(lambda: list(clients.map(partial(search, port), shares)))

    rounds = [words[start :: _ROUNDS_OF_PAGES + 1] for start in range(_ROUNDS_OF_PAGES + 1)]
    with ThreadPoolExecutor(_SEARCHING_CLIENTS) as clients:
        _, *taken = ([round_of(port, some) for port in ports] for some in rounds)
    ours, theirs = (sum(map(len, rounds[1:])) / sum(side) for side in zip(*taken, strict=True))
    work = f"{_SEARCHING_CLIENTS} clients with distinct queries, on two workers"
    comparison(work, f"{ours:,.0f} pages/s", f"the release: {theirs:,.0f}/s", ours / theirs)


def _compare_exports(query: str, apis: Sequence[Client]) -> None:
    """By the result, since the two may fold a few articles differently."""
    counts = [api.get("/api/search/count", q=query)["results"] for api in apis]
    exports = (partial(api.get, "/api/search/export", q=query, format="csv") for api in apis)
    timings = timed(*exports, runs=2, warm_up=0)
    ours, theirs = (count / each.median for count, each in zip(counts, timings, strict=True))
    work = f"export of {counts[0]:,} results to CSV"
    comparison(work, f"{ours:,.0f} results/s", f"the release: {theirs:,.0f}/s", ours / theirs)


def _compare_pages(work: str, query: str, sides: Sequence[Side], apis: Sequence[Client]) -> None:
    plain = ranking_of(sides[0].store, query).request(SIZE)
    pages = [partial(api.get, "/api/search", q=query, size=SIZE) for api in apis]
    bare = [partial(s.store.engine.search, s.store.alias("articles"), plain) for s in sides]
    _compare_costs(work, pages, "the engine, no dedup", bare, runs=200, warm_up=100)


def _compare_topics(query: str, apis: Sequence[Client]) -> None:
    listings = [partial(topics.fresh_listings(api, query), 30) for api in apis]
    pages = [partial(api.get, "/api/search", q=query) for api in apis]
    _compare_costs(f"30 topics of {query}", listings, "one page", pages, runs=5, warm_up=1)


def _compare_costs(
    work: str, works: Sequence[Work], yardstick: str, yardsticks: Sequence[Work], **runs: int
) -> None:
    """Today's and the release's, each against its own yardstick, and then against each other."""
    ours, theirs, our_unit, their_unit = timed(*works, *yardsticks, **runs)
    for name, cost, unit in ((work, ours, our_unit), ("the release's", theirs, their_unit)):
        comparison(name, cost, f"{yardstick}: {unit}", cost.median / unit.median)
    comparison(f"{work}, speed-up", ours, f"the release: {theirs}", theirs.median / ours.median)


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
