"""The model-labelled pairs: those of the data folder, and more of its articles beside this file.

A *family* is the articles that are linked by an overlap of 0.3 or by a label. Whole families were
set aside before any was read, and `unseen.txt` names the first article of each of their pairs.
"""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from corpus.article import Article
from corpus.reprints.weighing import Genre
from indexer.files import ReadOptions, read_articles

_HERE = Path(__file__).parent
_FILES = {
    "news": (["news"], ["reprint-pairs.tsv", "reprint-pairs-2.tsv"]),
    "posts": (
        ["posts/posts.jsonl.gz", "posts-2/posts.jsonl.gz", "tone/posts.jsonl.gz"],
        ["posts/pairs.tsv", "posts-2/pairs.tsv"],
    ),
}


class Pair(NamedTuple):
    a: str
    b: str
    label: str
    kind: str


@dataclass(frozen=True)
class Labelled:
    articles: dict[str, Article]
    given: list[Pair]
    """The data folder's."""
    added: list[Pair]
    """Drawn near the rule's boundary, and so harder."""


def labelled(data: Path, genre: Genre, *, unseen: bool) -> Labelled:
    set_aside = set((_HERE / "unseen.txt").read_text("utf-8").split())

    def pairs_in(path: Path) -> list[Pair]:
        with path.open(encoding="utf-8") as table:
            rows = (Pair(**row) for row in csv.DictReader(table, delimiter="\t"))
            return [pair for pair in rows if (pair.a in set_aside) == unseen]

    texts, tables = _FILES[genre]
    items = read_articles([data / each for each in texts], ReadOptions())
    return Labelled(
        {item.id: item for item in items if isinstance(item, Article)},
        [pair for table in tables for pair in pairs_in(data / table)],
        pairs_in(_HERE / f"{genre}.tsv"),
    )
