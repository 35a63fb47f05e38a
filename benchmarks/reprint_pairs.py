"""Labelled pairs of articles, and the table of how many of them each method merges."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.reprint_baselines import baselines
from corpus.article import Article


class Pair(NamedTuple):
    a: str
    b: str
    label: str
    kind: str


class Table:
    """A column for each label and each of its kinds, and a row for each method."""

    def __init__(self, title: str, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs
        ordered = sorted(pairs, key=lambda pair: (pair.label != "reprint", pair.kind))
        self._sizes = _columns_of(ordered)
        print(f"\n| {title} |", *(f"{name} ({size}) |" for name, size in self._sizes.items()))
        print("| --- " * (len(self._sizes) + 1) + "|")

    def add(self, method: str, merged: Iterable[bool]) -> None:
        hits = _columns_of(pair for pair, hit in zip(self._pairs, merged, strict=True) if hit)
        shares = (f"{hits[name] / size:.1%} |" for name, size in self._sizes.items())
        print(f"| {method} |", *shares, flush=True)

    def add_baselines(self, corpus: dict[str, Article]) -> None:
        for method, judge in baselines(corpus).items():
            self.add(method, (judge(pair.a, pair.b) for pair in self._pairs))


def read_pairs(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        return [Pair(*(row[column] for column in Pair._fields)) for row in rows]


def _columns_of(pairs: Iterable[Pair]) -> Counter[str]:
    return Counter(column for pair in pairs for column in (pair.label, pair.kind))
