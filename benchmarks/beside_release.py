"""Writing articles with today's code and with the release, on the same engine and files."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

import orjson
import typer

from benchmarks.measure import comparison, heading, seconds
from benchmarks.released import RELEASE, TODAY, checkout
from benchmarks.workbench import Client, command, empty, merged_bytes, service, store_named
from corpus.article import Article
from engine.connection import Json
from engine.store import Store
from indexer.files import ReadOptions, read_articles

_GENRES = {"news": "news", "posts": "tone/posts.jsonl.gz"}
_FIELDS = {"title", "content", "source", "url", "category", "published_at"}
# Fewer may be written as one segment, which no merge then clears of what `merged_bytes` waits out.
_FEWEST = 6_000
_NEIGHBOURS = 100
_WARM_UP = 2_000
_CLIENTS = 20
_SINGLE_POSTS = 200


@dataclass(frozen=True)
class Side:
    """One version of the code, with a store of its own."""

    code: Path
    store: Store

    def seconds_to_import(self, path: Path) -> float:
        def run() -> None:
            with command(self.store, "index", str(path), code=self.code) as process:
                if status := process.wait():
                    raise RuntimeError(f"tingchao index {path} ended with status {status}")

        return seconds(run)

    def single_posts_a_second(self, records: Sequence[Json]) -> float:
        with service(self.store, code=self.code) as port, ThreadPoolExecutor(_CLIENTS) as clients:

            def post(record: Json) -> None:
                Client(port).post("/api/articles", [record])

            post(records[0])  # Loads the dictionaries.
            return len(records[1:]) / seconds(lambda: list(clients.map(post, records[1:])))


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with news/ and tone/.")],
    articles: Annotated[int, typer.Option(min=_FEWEST, help="Of news, and of posts.")] = 18_000,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        release = checkout(Path(scratch, RELEASE))
        sides = {
            genre: (
                Side(TODAY, empty(store_named(f"{genre}-today"))),
                Side(release, empty(store_named(f"{genre}-release"))),
            )
            for genre in _GENRES
        }
        print(f"{sides['news'][0].store.engine.version}, {os.cpu_count()} cores")
        heading(f"Beside {RELEASE}")
        try:
            for genre, name in _GENRES.items():
                records = _sample(data / name, articles)
                _compare_imports(genre, records, Path(scratch, f"{genre}.jsonl"), *sides[genre])
            for genre in _GENRES:
                _compare_sizes(genre, *sides[genre])
            singles = [each | {"id": f"single-{each['id']}"} for each in records[:_SINGLE_POSTS]]
            _compare_single_posts(singles, *sides["news"])
        finally:
            for pair in sides.values():
                for side in pair:
                    empty(side.store)


def _compare_imports(
    genre: str, records: Sequence[Json], path: Path, today: Side, release: Side
) -> None:
    # Warms the engine's compiler, and leaves Python's bytecode on both sides.
    path.write_bytes(b"\n".join(map(orjson.dumps, records[:_WARM_UP])))
    for side in (today, release):
        side.seconds_to_import(path)
        empty(side.store)

    path.write_bytes(b"\n".join(map(orjson.dumps, records)))
    ours, theirs, again = (
        len(records) / side.seconds_to_import(path) for side in (today, release, today)
    )
    work, rate = f"import of {len(records):,} articles of {genre}", "{:,.0f} articles/s".format
    comparison(work, rate(ours), f"the release: {rate(theirs)}", ours / theirs, "at least", 1.25)
    first = f"its first import: {rate(ours)}"
    comparison("the same file again", rate(again), first, again / ours, "at least", 5)


def _compare_sizes(genre: str, today: Side, release: Side) -> None:
    ours, theirs = (merged_bytes(side.store) for side in (today, release))
    work = f"bytes an article of {genre}, in one segment"
    comparison(work, f"{ours:,.0f}", f"the release: {theirs:,.0f}", ours / theirs, "at most", 0.75)


def _compare_single_posts(records: Sequence[Json], today: Side, release: Side) -> None:
    ours, theirs = (side.single_posts_a_second(records) for side in (today, release))
    work = f"{_CLIENTS} clients that each post one article at a time"
    comparison(
        work, f"{ours:,.1f}/s", f"the release: {theirs:,.1f}/s", ours / theirs, "at least", 5
    )


def _sample(path: Path, count: int) -> list[Json]:
    """Runs of neighbours from all over the data, since copies tend to stand close together."""
    articles = [item for item in read_articles([path], ReadOptions()) if isinstance(item, Article)]

    def chosen() -> Iterator[Article]:
        step = max(_NEIGHBOURS, _NEIGHBOURS * len(articles) // count)
        for start in range(0, len(articles), step):
            yield from articles[start : start + _NEIGHBOURS]

    return [
        each.model_dump(mode="json", include=_FIELDS, exclude_defaults=True) | {"id": each.id}
        for each in islice(chosen(), count)
    ]


if __name__ == "__main__":
    typer.run(main)
