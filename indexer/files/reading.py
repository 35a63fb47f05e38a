"""One way to read a table's rows: by some choices, and by what its first rows show."""

import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from corpus.article import Article
from corpus.columns import spelling_of
from corpus.errors import InputError
from corpus.versions import page_key_of, scoped_id
from indexer.files.cells import text_of, with_emoticons_named, without_highlights
from indexer.files.column_names import column_name
from indexer.files.columns import ARTICLE_COLUMNS, NO_FIELD, Layout, Recogniser
from indexer.files.fields import RowReading, article_of
from indexer.files.ids import id_of
from indexer.files.judging import RULES, RULES_OF_THE_RELEASE, Finding, Sample, judged, revised
from indexer.files.judging.sample import Column
from indexer.files.judging.texts import as_accounts
from indexer.files.judging.times import crawl_column
from indexer.files.options import ReadOptions
from indexer.files.reports import Place, Row
from indexer.files.times import date_order_shown_by, parse_time
from phrases import say

_NO_LINK = re.compile(r"[\u3400-\u9fff]{1,6}")


class Plan(NamedTuple):
    """All that decides which article a row gives, but for its id."""

    row: Row
    options: ReadOptions


class ByNames:
    """As release 0.1 read: by the names of the columns alone, and each line on its own."""

    def __init__(self, rows: Sequence[Row], options: ReadOptions) -> None:
        self._recogniser = Recogniser(ARTICLE_COLUMNS, options.columns)
        self.layout = lru_cache(maxsize=256)(self._layout)
        times = (self._laid_out(row).get("published_at") for row in rows)
        self.shown_order = date_order_shown_by(filter(None, times))
        self.options = replace(options, date_order=options.date_order or self.shown_order)

    def plan(self, row: Row) -> Plan:
        first_line = replace(row, record=row.unjoined) if row.unjoined else row
        return Plan(self._laid_out(first_line), self.options)

    def _laid_out(self, row: Row) -> Row:
        return Row(row.place, row.record, self.layout(row.layout.columns))

    def _layout(self, columns: tuple[str, ...]) -> Layout:
        return self._recogniser.layout(columns)


class ByValues(ByNames):
    """As files are read now: the columns' values may overrule their names."""

    _rules = RULES

    def __init__(
        self,
        rows: Sequence[Row],
        options: ReadOptions,
        names: tuple[str, ...],
        columns: Mapping[str, Column],
    ) -> None:
        """`columns` are those to judge: none for a file that we wrote ourselves."""
        chosen = set(map(spelling_of, options.columns))
        sample = Sample(
            columns,
            Recogniser(ARTICLE_COLUMNS, options.columns).layout(names),
            chosen={name for name in names if spelling_of(name) in chosen},
            is_sheet=any(row.place.sheet for row in rows[:1]),
        )
        self.sample = judged(sample, self._rules)
        self.accounts = as_accounts(self.sample)
        self.crawl_column = None if options.crawled_at else crawl_column(self.sample)
        super().__init__(rows, options)

    @property
    def findings(self) -> Sequence[Finding]:
        return self.sample.findings

    @property
    def notes(self) -> list[str]:
        crawl = (
            [say("file.crawl_time", column=column_name(self.crawl_column))]
            if self.crawl_column
            else []
        )
        return [*(finding.note for finding in self.findings), *crawl]

    def plan(self, row: Row) -> Plan:
        row, options = self._laid_out(row), self.options
        if self.crawl_column:
            with suppress(InputError):
                crawled_at = parse_time(row.record.get(self.crawl_column), options)
                options = replace(options, crawled_at=crawled_at)
        return Plan(self._tidied(row) if self.sample.columns else row, options)

    def without_guessed_time(self, plan: Plan) -> Plan:
        """For a row whose time cannot be read, since a guess of ours must not cost it."""
        row, options = plan
        column = row.layout.column_for("published_at", row.record)
        guesses = [each for each in self.findings if (each.column, each.holds) == (column, True)]
        layout = revised(row.layout, [replace(each, holds=False) for each in guesses])
        return Plan(replace(row, layout=layout), options)

    def _tidied(self, row: Row) -> Row:
        title, link = row.get("title"), row.get("url")
        if isinstance(title, str) and "<" in title and not self.options.keep_html:
            row = row.having("title", self._plain_title(title))
        if isinstance(link, str) and _NO_LINK.fullmatch(link):  # 无, 暂无链接
            row = row.having("url", None)
        return row

    def _plain_title(self, title: str) -> str:
        return without_highlights(with_emoticons_named(title))

    def _layout(self, columns: tuple[str, ...]) -> Layout:
        return revised(super()._layout(columns), self.findings)


class AsReleased(ByValues):
    """As release 0.2.0 read, so that a file that it imported is known again."""

    _rules = RULES_OF_THE_RELEASE

    def __init__(
        self,
        rows: Sequence[Row],
        options: ReadOptions,
        names: tuple[str, ...],
        columns: Mapping[str, Column],
    ) -> None:
        if "date_unixtime" in names:
            options = replace(options, columns={"date_unixtime": NO_FIELD, **options.columns})
        super().__init__(rows, options, names, columns)

    def _tidied(self, row: Row) -> Row:
        if isinstance(pieces := row.get("content"), list):
            row = row.having("content", [*map(text_of, pieces)])
        return super()._tidied(row)

    def _plain_title(self, title: str) -> str:
        return without_highlights(title)


IdKind = Literal["derived", "small", "given", "feed", "exact"]
"""A small number may be another file's row number as well. An exact id is not questioned."""


@dataclass(frozen=True)
class Subscribed:
    """What a subscription knows of its feed. A saved feed has only its own items to go by."""

    article_ids: Container[str]
    """Of the articles that it has stored."""
    links: Container[str | None]
    """Of all the items that the feed lists now."""


@dataclass(frozen=True)
class Entry:
    article: Article
    place: Place
    id_kind: IdKind
    readings: tuple[Article, ...] = ()
    """The row as an earlier release or earlier choices read it."""
    former_ids: tuple[str, ...] = ()
    """The ids that those readings may have given it."""
    relative_time: str = ""
    """A time such as 昨天 as it is written, since it may have been completed otherwise before."""
    layout: Layout | None = None
    shared_id: str = ""
    """The id that it was given, where an earlier row of its file has that one too."""
    subscribed: Subscribed | None = None

    @classmethod
    def exact(cls, article: Article) -> "Entry":
        return cls(article, Place(""), "exact")

    @property
    def is_item(self) -> bool:
        return self.id_kind == "feed"

    @cached_property
    def page(self) -> int | None:
        return page_key_of(self.article) if self.id_kind == "derived" else None

    @cached_property
    def derived_id(self) -> str:
        return self.article.id if self.id_kind == "derived" else self.article.derived_id()

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Every id that it may be stored under, likeliest first."""
        if self.id_kind == "exact":
            return ()
        own, former = (self.article.id,), self.former_ids
        ids = [*former, *own] if self.is_item else [*own, *former]
        if given := self.shared_id if self.id_kind == "derived" else self.article.id:
            ids += (scoped_id(self.article, given), self.derived_id)
        return tuple(dict.fromkeys(ids))


def entry_of(reading: RowReading, id_kind: IdKind, plan: Plan, others: Sequence[Plan]) -> Entry:
    """`others` are the other ways in which the row may have been read."""
    if plan.row.layout.is_of_comments:  # Earlier releases took the post's id, or derived one.
        others = [*others, plan]
    article, earlier = reading.article, []
    for row, options in others:
        with suppress(InputError):  # Read so, it was never stored.
            earlier.append(article_of(row, options, id_column=None))
    readings = tuple(each.article for each in earlier)
    ids = [each.id for each in readings]
    ids += (former for each in (reading, *earlier) for former in each.former_ids)
    # A column that is passed over today may have given the id then.
    for row, _ in (*others, plan) if others or id_kind == "derived" else ():
        ids += (id_of(row.record.get(column)) for column in row.layout.candidates.get("id", ()))
    former_ids = tuple(dict.fromkeys(each for each in ids if each and each != article.id))
    written = text_of(plan.row.get("published_at")) if article.extra and former_ids else ""
    relative = written if written and written in article.extra.values() else ""
    row = plan.row
    return Entry(article, row.place, id_kind, readings, former_ids, relative, row.layout)
