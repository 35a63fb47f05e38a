"""How fast `tingchao index` is, and how much memory it takes."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import TimeoutExpired

import jieba
import numpy as np
import psutil
from more_itertools import chunked
from opensearchpy import OpenSearch, helpers
from simhash import Simhash

from benchmarks.measure import comparison, figure, megabytes_of, seconds
from benchmarks.workbench import command, empty, store_named
from corpus.article import Article
from corpus.text.words import segmenter_for
from engine.gateway import BULK_STREAMS, Engine, put_action
from engine.store import Store
from indexer.stories.filing import band_words
from indexer.writing.batches import BATCH_ARTICLES
from indexer.writing.prepared import prepare
from tingchao.settings import Settings
from tingchao.wiring import engine_urls

_PLAIN_SAMPLE = 4_000


@dataclass(frozen=True)
class ImportTrace:
    """Samples taken once a second while the command ran."""

    seconds: list[float]
    articles: list[int]
    megabytes: list[float]
    serial_seconds: list[float]
    """So far, of the work that more cores would not shorten."""
    cpu_seconds: list[float]
    """So far, of the whole machine."""

    def rate(self, first: float = 0, last: float | None = None) -> float:
        if last is None:
            return self.articles[-1] / self.seconds[-1]
        start, end = np.interp([first, last], self.articles, self.seconds)
        return float((last - first) / (end - start))

    def cost(self, sampled: list[float], first: float, last: float) -> float:
        """In milliseconds for each article."""
        start, end = np.interp([first, last], self.articles, sampled)
        return float(1000 * (end - start) / (last - first))

    def peak(self, first: float, last: float) -> float:
        pairs = zip(self.articles, self.megabytes, strict=True)
        return max(megabytes for articles, megabytes in pairs if first <= articles <= last)


def traced_import(store: Store, path: Path) -> ImportTrace:
    trace, index = ImportTrace([], [], [], [], []), store.index("articles")
    started = time.perf_counter()
    with command(store, "index", str(path)) as process:
        importer = psutil.Process(process.pid)
        while process.returncode is None:
            trace.megabytes.append(megabytes_of(importer))
            trace.serial_seconds.append(sum(importer.cpu_times()[:2]) + _engine_seconds(store))
            trace.cpu_seconds.append(sum(psutil.cpu_times()[:3]))
            with suppress(TimeoutExpired):
                process.wait(timeout=1)
            trace.seconds.append(time.perf_counter() - started)
            trace.articles.append(store.engine.count(index))
    if process.returncode:
        raise RuntimeError(f"tingchao index {path} ended with status {process.returncode}")
    return trace


def _engine_seconds(store: Store) -> float:
    """What the writer would wait for if each of its requests had a core of the engine."""
    path = f"/{store.alias('articles')}/_stats/indexing,refresh"
    spent = store.engine.request("GET", path)["_all"]["primaries"]
    indexing = spent["indexing"]["index_time_in_millis"] / BULK_STREAMS
    return float(indexing + spent["refresh"]["total_time_in_millis"]) / 1000


def _report_serial_share(work: str, trace: ImportTrace, first: float, last: float) -> None:
    serial, cpu = (
        trace.cost(each, first, last) for each in (trace.serial_seconds, trace.cpu_seconds)
    )
    comparison(f"serial time of {work}", f"{serial:.2f} ms", f"all CPU: {cpu:.2f} ms", serial / cpu)


def compare_import(store: Store, folder: Path, corpus: Sequence[Article]) -> None:
    """Leaves the corpus imported in the store."""
    sample = corpus[:: max(1, len(corpus) // _PLAIN_SAMPLE)]
    plain = _plain_script_rate(sample)
    # Warms the engine's indexing code for both sides.
    _bulk_rate([prepare(each, segmenter_for()).document for each in sample] * 4, Engine.bulk)
    trace = traced_import(store, folder)
    documents = _finished_documents(store, corpus)

    ours = f"{trace.rate():,.0f} articles/s ({trace.seconds[-1]:.0f} s)"
    work = f"import of {len(corpus):,} articles, everything included"
    for send, manner in ((Engine.bulk, "one request"), (Engine.parallel_bulk, "four requests")):
        bulk = _bulk_rate(documents, send)
        baseline = f"bulk-loading the finished documents, {manner} at a time: {bulk:,.0f}/s"
        comparison(work, ours, baseline, trace.rate() / bulk)
    baseline = f"`jieba`, `simhash` and the bulk helper, on {len(sample):,} of them: {plain:,.0f}/s"
    comparison("the same import", ours, baseline, trace.rate() / plain)
    _report_serial_share("an article", trace, 1, trace.articles[-1])


def report_growth(store: Store, trace: ImportTrace) -> None:
    total = trace.articles[-1]
    tenth = total / 10
    early, late = trace.rate(tenth, 2 * tenth), trace.rate(total - tenth, total)
    figure(f"import of {total:,} generated articles", f"{trace.seconds[-1]:,.0f} s")
    comparison(
        "import rate over the last tenth",
        f"{late:,.0f} articles/s",
        f"over the second tenth: {early:,.0f}/s",
        late / early,
    )
    _report_serial_share("an article of the second tenth", trace, tenth, 2 * tenth)
    _report_serial_share("an article of the last tenth", trace, total - tenth, total)
    late_peak, early_peak = trace.peak(total - tenth, total), trace.peak(tenth, 2 * tenth)
    comparison(
        "the importer's peak memory over the last tenth, workers included",
        f"{late_peak:,.0f} MB",
        f"over the second tenth: {early_peak:,.0f} MB",
        late_peak / early_peak,
    )
    statistics = store.engine.request("GET", f"/{store.alias('articles')}/_stats/store")
    size = statistics["_all"]["primaries"]["store"]["size_in_bytes"]
    figure("index size, straight after the import", f"{size / total / 1000:.1f} kB an article")


def _finished_documents(store: Store, corpus: Sequence[Article]) -> list[bytes]:
    added = ["story", "witness", "turn", "arrived"]
    hits = store.engine.scan(store.index("articles"), {"_source": added})
    placed = {hit["_id"]: hit["_source"] for hit in hits}
    documents = []
    for article in corpus:
        prepared, fields = prepare(article, segmenter_for()), placed[article.id]
        bands = band_words(prepared.sketch.bands) if fields["witness"] else []
        documents.append(prepared.finished(fields | {"bands": bands}))
    return documents


def _bulk_rate(documents: Sequence[bytes], send: Callable[[Engine, list[bytes]], None]) -> float:
    store = empty(store_named("baseline"))
    index = store.index("articles")
    actions = [put_action(index, str(n), document) for n, document in enumerate(documents)]

    def load() -> None:
        for batch in chunked(actions, BATCH_ARTICLES):
            send(store.engine, batch)
        store.engine.refresh(index)

    rate = len(actions) / seconds(load)
    empty(store)
    return rate


def _plain_script_rate(articles: Sequence[Article]) -> float:
    """What a user would write first. It finds no stories."""
    store = empty(store_named("baseline"))
    client = OpenSearch(list(engine_urls(Settings())), timeout=120)
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()

    def action(article: Article) -> dict[str, object]:
        words = jieba.lcut(f"{article.title} {article.content}")
        weights = {word: min(count, 255) for word, count in Counter(words).items()}
        added = {"words": " ".join(words), "simhash": f"{Simhash(weights).value:016x}"}
        return {"_index": f"{store.prefix}-plain", "_source": article.model_dump() | added}

    rate = len(articles) / seconds(lambda: helpers.bulk(client, map(action, articles)))
    empty(store)
    return rate
