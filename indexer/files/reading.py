"""One way to read a table's rows: by some choices, and by what its first rows show."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from corpus.columns import spelling_of
from corpus.errors import InputError
from indexer.files.article_columns import ARTICLE_COLUMNS
from indexer.files.columns import Layout, Recogniser
from indexer.files.judging import Finding, Sample, judged, revised
from indexer.files.judging.sample import Column
from indexer.files.judging.texts import as_accounts
from indexer.files.judging.times import crawl_column
from indexer.files.markup import without_highlights
from indexer.files.messages import say
from indexer.files.options import ReadOptions
from indexer.files.reports import Row
from indexer.files.times import date_order_shown_by, parse_time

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
        self.sample = judged(sample)
        self.accounts = as_accounts(self.sample)
        self.crawl_column = None if options.crawled_at else crawl_column(self.sample)
        super().__init__(rows, options)

    @property
    def findings(self) -> Sequence[Finding]:
        return self.sample.findings

    @property
    def notes(self) -> list[str]:
        crawl = [say("crawl_time", column=self.crawl_column)] if self.crawl_column else []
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
        row = _composed(row)
        title, link = row.get("title"), row.get("url")
        if isinstance(title, str) and "</" in title and not self.options.keep_html:
            row = row.having("title", without_highlights(title))
        if isinstance(link, str) and _NO_LINK.fullmatch(link):  # 无, 暂无链接
            row = row.having("url", None)
        return row

    def _layout(self, columns: tuple[str, ...]) -> Layout:
        return revised(super()._layout(columns), self.findings)


def _composed(row: Row) -> Row:
    """With é as one character where the file has e and an accent (NFD). Ids stay as they are.

    Other cells are left alone, since NFC also replaces some rare forms of Chinese characters.
    """
    cells = {
        column: composed
        for column, cell in row.record.items()
        if isinstance(cell, str)
        and len(composed := unicodedata.normalize("NFC", cell)) < len(cell)
        and column not in row.layout.candidates.get("id", ())
    }
    return replace(row, record={**row.record, **cells}) if cells else row
