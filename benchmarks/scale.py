"""Searching a large index: a typical page, the worst cases, and many clients during an import."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks import tracing
from benchmarks.generate import FLOOD_WORD
from benchmarks.measure import comparison, figure, seconds, timed
from benchmarks.workbench import Client, command, service
from corpus.article import Article
from corpus.text.folding import fold
from corpus.text.keywords import has_chinese
from corpus.text.words import segmenter_for
from engine.clock import WriteClock
from engine.store import Store
from search.service import Service

CLIENTS = 32


def common_words(corpus: Sequence[Article]) -> list[str]:
    """Two-character words, from the commonest down."""
    cut = segmenter_for().words
    found = Counter(word for article in corpus[::20] for word in set(cut(fold(article.content))))
    return [word for word, _ in found.most_common(3_000) if len(word) == 2 and has_chinese(word)]


def wide_query(words: Sequence[str]) -> str:
    return "|".join(words[300:600])


def compare_sizes(large: Client, small: Client, query: str, words: Sequence[str]) -> None:
    def matches(api: Client, word: str) -> int:
        return int(api.get("/api/search/count", q=word, dedup="off")["articles"])

    wanted = matches(small, query)
    word = min(words, key=lambda each: abs(matches(large, each) - wanted))
    ours, baseline = timed(
        partial(large.get, "/api/search", q=word), partial(small.get, "/api/search", q=query)
    )
    comparison(
        f"page 1 of {word} ({matches(large, word):,} hits)",
        ours,
        f"{query} ({wanted:,} hits) in the real corpus: {baseline}",
        ours.median / baseline.median,
    )


def report_worst_cases(api: Client, words: Sequence[str]) -> None:
    for name, query in (
        ("everything", ""),
        ("the commonest word", words[0]),
        ("300 common words, joined by OR", wide_query(words)),
        ("floods of 5,000 near-copies", FLOOD_WORD),
    ):
        count = partial(api.get, "/api/search/count", q=query)
        page, total = timed(partial(api.get, "/api/search", q=query), count, runs=10, warm_up=3)
        found = count()
        kind = "exact" if found["exact"] else "estimated"
        figure(f"page 1 of {name} ({found['articles']:,} hits)", page)
        figure(f"its total ({found['results']:,} results, {kind})", total)

    ids = cycle(hit["id"] for hit in api.get("/api/search", q=words[50], size=100)["hits"])

    def related(strategy: str) -> None:
        api.get(f"/api/articles/{next(ids)}/related", strategy=strategy)

    for strategy in ("mlt", "keywords", "auto"):
        (timing,) = timed(partial(related, strategy), runs=100, warm_up=100)
        figure(f"related reading by `{strategy}`", timing)


def report_tracing(store: Store, words: Sequence[str]) -> None:
    """A hard case: each generated sentence is also in a score of unrelated articles."""
    tracing.report_cost(Service(store), words[len(words) // 2])


def report_load(store: Store, arriving: Path, words: Sequence[str]) -> None:
    """Each client searches a random word and turns the page, for as long as one batch takes."""

    def search_on(seed: int) -> tuple[list[float], int]:
        api, chance, durations, errors = Client(port), random.Random(seed), [], 0
        while not done.is_set():
            word, cursor = chance.choice(words[300:]), ""
            for _ in range(2):
                started = time.perf_counter()
                try:
                    cursor = api.get("/api/search", q=word, cursor=cursor)["next_cursor"] or ""
                except (OSError, RuntimeError):
                    errors += 1
                durations.append(time.perf_counter() - started)
        return durations, errors

    def await_a_batch() -> None:
        before = lease.last_finished()
        while lease.last_finished() == before and importer.poll() is None:
            time.sleep(0.5)

    index, lease, done = store.index("articles"), WriteClock(store), Event()
    with service(store, workers=2) as port, command(store, "index", str(arriving)) as importer:
        await_a_batch()
        before = store.engine.count(index)
        with ThreadPoolExecutor(CLIENTS) as pool:
            searching = pool.map(search_on, range(CLIENTS))
            try:
                elapsed = seconds(await_a_batch)
            finally:
                done.set()
            outcomes = list(searching)
        assert importer.poll() is None, "the import ended before the load did"
        imported = store.engine.count(index) - before
    durations = np.concatenate([durations for durations, _ in outcomes])
    median, p99 = np.percentile(durations, [50, 99]) * 1000
    figure(
        f"{CLIENTS} clients on two workers, while importing {imported / elapsed:,.0f} articles/s",
        f"{len(durations) / elapsed:.0f} pages/s, median {median:,.0f} ms, p99 {p99:,.0f} ms, "
        f"{sum(errors for _, errors in outcomes)} errors in {len(durations):,}",
    )
