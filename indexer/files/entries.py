"""A row's article, with the marks by which an import knows it again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from corpus.article import Article
from corpus.errors import InputError
from indexer.files.cells import text_of
from indexer.files.columns import Layout
from indexer.files.fields import article_of
from indexer.files.ids import id_of
from indexer.files.reading import Plan
from indexer.files.reports import Place

IdKind = Literal["derived", "small", "given"]


@dataclass(frozen=True, slots=True)
class Entry:
    article: Article
    place: Place
    id_kind: IdKind
    """A small number may be another file's row number as well."""
    readings: tuple[Article, ...] = ()
    """The row as an earlier release or earlier choices read it."""
    former_ids: tuple[str, ...] = ()
    """The ids that those readings may have given it."""
    relative_time: str = ""
    """A time such as 昨天 as it is written, since it may have been completed otherwise before."""
    layout: Layout | None = None


def entry_of(article: Article, id_kind: IdKind, plan: Plan, others: Sequence[Plan]) -> Entry:
    """`others` are the other ways in which the row may have been read."""
    readings = []
    for row, options in others:
        with suppress(InputError):  # Read so, it was never stored.
            readings.append(article_of(row, options, id_column=None)[0])
    ids = [reading.id for reading in readings]
    # A column that is passed over today may have given the id then.
    for row, _ in (*others, plan) if others or id_kind == "derived" else ():
        ids += (id_of(row.record.get(column)) for column in row.layout.candidates.get("id", ()))
    former_ids = tuple(dict.fromkeys(each for each in ids if each and each != article.id))
    written = text_of(plan.row.get("published_at")) if article.extra and former_ids else ""
    relative = written if written and written in article.extra.values() else ""
    row = plan.row
    return Entry(article, row.place, id_kind, tuple(readings), former_ids, relative, row.layout)
