"""`make bench`: every speed figure of docs/benchmarks.md, in one run."""

import os
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import analysing, beside_release, importing, paging, scale, upgrading
from benchmarks.generate import generated, write_records
from benchmarks.measure import heading
from benchmarks.released import RELEASE, SECOND_RELEASE, checkout
from benchmarks.workbench import Client, empty, run, service, store_named, without_caches
from corpus.article import Article
from indexer.files import ReadOptions, read_articles

_ARRIVING_UNDER_LOAD = 60_000
_ARRIVING_FOR_MONITORS = 1_000


class Part(StrEnum):
    """In the order in which they run. `large` needs the indexes of `real` and `growth`."""

    REAL = "real"
    READING = "reading"
    WRITING = "writing"
    GROWTH = "growth"
    LARGE = "large"
    UPGRADE = "upgrade"


@dataclass
class Run:
    news: Path
    query: str
    articles: int
    scratch: Path

    @cached_property
    def corpus(self) -> list[Article]:
        items = read_articles([self.news], ReadOptions())
        return [item for item in items if isinstance(item, Article)]

    @cached_property
    def words(self) -> list[str]:
        return scale.common_words(self.corpus)

    @cached_property
    def released(self) -> Path:
        return checkout(self.scratch / SECOND_RELEASE, SECOND_RELEASE)

    @cached_property
    def many(self) -> Path:
        return write_records(self.scratch / "many.jsonl", generated(self.corpus), self.articles)

    def real(self) -> None:
        heading("The real corpus")
        store = empty(store_named("real"))
        importing.compare_import(store, self.news, self.corpus)
        without_caches(store)
        with service(store) as port:
            paging.compare_pages(store, Client(port), self.query)
            paging.compare_totals(store, Client(port), self.query)

    def reading(self) -> None:
        heading(f"Reading, beside {SECOND_RELEASE}")
        beside_release.compare_reading(self.released, self.news, self.query, self.words)

    def writing(self) -> None:
        heading(f"Writing, beside {SECOND_RELEASE}")
        beside_release.compare_writing(self.released, self.news, self.corpus)

    def growth(self) -> None:
        heading(f"Importing {self.articles:,} generated articles")
        store = empty(store_named("generated"))
        importing.report_growth(store, importing.traced_import(store, self.many))

    def large(self) -> None:
        heading(f"Working with {self.articles:,} generated articles")
        store, real = store_named("generated"), store_named("real")
        without_caches(store)
        with service(store) as port, service(real) as real_port:
            scale.compare_sizes(Client(port), Client(real_port), self.query, self.words)
            scale.report_worst_cases(Client(port), self.words)
        scale.report_tracing(store, self.words)
        analysing.report_heavy_work(store, self.words)
        arriving = generated(self.corpus, seed=2)
        news = [*map(Article.model_validate, islice(arriving, _ARRIVING_FOR_MONITORS))]
        analysing.compare_monitors(store, real, self.words, news)
        file = write_records(self.scratch / "arriving.jsonl", arriving, _ARRIVING_UNDER_LOAD)
        scale.report_load(store, file, self.words)

    def upgrade(self) -> None:
        heading(f"Upgrading {self.articles:,} generated articles from {RELEASE}")
        store = empty(store_named("upgraded"))
        run(store, "index", str(self.many), code=checkout(self.scratch / RELEASE))
        upgrading.report_upgrade(store, self.words, generated(self.corpus, seed=5))


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with articles in news/.")],
    part: Annotated[list[Part] | None, typer.Option(help="Only these parts.")] = None,
    query: Annotated[str, typer.Option(help="A keyword with about 17,000 hits.")] = "发展",
    articles: Annotated[int, typer.Option(help="Articles to generate; 0 for none.")] = 1_000_000,
    keep: Annotated[bool, typer.Option(help="Leave the indexes, for another part.")] = False,
) -> None:
    parts = part or (list(Part) if articles else [Part.REAL, Part.READING, Part.WRITING])
    real = store_named("real")
    print(f"{real.engine.version}, {real.shards} shard(s), {os.cpu_count()} cores")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Run(data / "news", query, articles, Path(scratch))
            for each in sorted(parts, key=list(Part).index):
                getattr(bench, each)()
    finally:
        if not keep:
            for name in ("real", "generated", "upgraded"):
                empty(store_named(name))


if __name__ == "__main__":
    typer.run(main)
