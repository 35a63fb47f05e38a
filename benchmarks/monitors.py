"""`python -m benchmarks.monitors`: checking many monitors, beside the release."""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.generate import generated, write_records
from benchmarks.measure import comparison, heading
from benchmarks.released import SECOND_RELEASE, TODAY, checkout
from benchmarks.scale import common_words
from benchmarks.workbench import empty, run, store_named
from corpus.article import Article
from engine.connection import Json
from engine.store import Store
from indexer.files import ReadOptions, read_articles
from monitoring.monitors import MAX_MONITORS

_SCRIPT = str(Path(__file__).with_name("timed_check.py"))
_FEW = 10


@dataclass(frozen=True)
class _Side:
    """One version of the code, with a store of its own."""

    code: Path
    store: Store
    notes: Path

    def index(self, file: Path) -> None:
        run(self.store, "index", str(file), code=self.code)

    def watch(self, plans: Path) -> None:
        run(self.store, str(self.notes), str(plans), code=self.code, start=[_SCRIPT])

    def check(self) -> Json:
        run(self.store, str(self.notes), code=self.code, start=[_SCRIPT])
        return dict(json.loads(self.notes.read_bytes()))


def random_plans(words: Sequence[str]) -> Iterator[Json]:
    """Each has three subjects, five events and one excluded word."""
    chance = random.Random(1)
    while True:
        excluded, *some = chance.sample(words[300:], 9)
        yield {"name": some[0], "subjects": some[:3], "events": some[3:], "excluded": [excluded]}


def _compare(work: str, ours: Json, theirs: Json) -> None:
    for what, key, shown in (
        ("speed-up", "seconds", "{seconds:,.2f} s, {stories:,.0f} new stories"),
        ("Tingchao's own CPU time, times less", "cpu", "{cpu:,.2f} s"),
        ("requests, times fewer", "requests", "{requests:,.0f}"),
    ):
        baseline = f"the release: {shown.format(**theirs)}"
        comparison(f"{work}: {what}", shown.format(**ours), baseline, theirs[key] / ours[key])


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="A folder with articles in news/.")],
    articles: Annotated[int, typer.Option(help="Stored before the monitors are made.")] = 30_000,
    monitors: Annotated[int, typer.Option(min=1, max=MAX_MONITORS)] = MAX_MONITORS,
    arriving: Annotated[int, typer.Option(help="New articles before the second check.")] = 1_000,
    keep: Annotated[bool, typer.Option(help="Leave the indexes.")] = False,
) -> None:
    items = read_articles([data / "news"], ReadOptions())
    corpus = [*islice((item for item in items if isinstance(item, Article)), articles)]
    news = generated(corpus, seed=2)
    heading(f"{monitors:,} monitors on {len(corpus):,} articles, beside {SECOND_RELEASE}")
    with tempfile.TemporaryDirectory() as scratch:
        file, plans, notes = (Path(scratch, name) for name in ("in.jsonl", "plans", "notes"))
        release = checkout(Path(scratch, "release"), SECOND_RELEASE)
        sides = [
            _Side(code, empty(store_named(f"monitors-{name}")), notes)
            for name, code in (("today", TODAY), ("release", release))
        ]
        plans.write_text(json.dumps([*islice(random_plans(common_words(corpus)), monitors)]))
        fields = {"title", "content", "source", "published_at"}
        write_records(file, (each.model_dump(include=fields) for each in corpus), articles)
        try:
            for side in sides:
                side.index(file)
                side.watch(plans)
            for count in (_FEW, arriving):
                write_records(file, news, count)
                for side in sides:
                    side.index(file)
                _compare(f"a check after {count:,} new articles", *(s.check() for s in sides))
        finally:
            for side in () if keep else sides:
                empty(side.store)


if __name__ == "__main__":
    typer.run(main)
