"""Whether a file's ids can be trusted. `identities.py` says what an id then means."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corpus.article import Article, key_of
from indexer.files.cells import label_of, text_of
from indexer.files.column_names import column_name
from indexer.files.reports import Row
from phrases import say

_KEPT_AS_TEXT = re.compile(r"""(?:="|')?(\d+)(?:"|\.0)?""", re.ASCII)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+")
_SPREADSHEET_DIGITS = 15
_LONGEST_ROW_NUMBER = 7
_TELLING_RUN = 100
_A_PAGE = 10
_LAST_PAGED_NUMBER = 10_000
ROUNDED = say("file.rounded_ids")


def id_of(cell: Any) -> str:
    """Without the `="…"`, apostrophe or `.0` that a number picks up from spreadsheet tools."""
    text = label_of(cell)
    return match[1] if (match := _KEPT_AS_TEXT.fullmatch(text)) else text


def is_small(article_id: str) -> bool:
    return article_id.isdecimal() and len(article_id) <= _LONGEST_ROW_NUMBER


def is_rounded(article_id: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(article_id))


def repeated(article_id: str, column: str) -> str:
    return say("file.repeated_id", id=article_id, column=column_name(column))


class IdColumns:
    """Which column of a table, if any, gives its ids."""

    def __init__(self, *, vouched: bool) -> None:
        self.vouched = vouched
        self._counters: set[str] = set()
        self._unusable = False

    def column_of(self, row: Row) -> str | None:
        """Empty or not: a comment without an id must not take its post's."""
        columns = () if self._unusable else row.layout.candidates.get("id", ())
        return next((column for column in columns if column not in self._counters), None)

    def judge(self, sample: Sequence[Row]) -> str | None:
        """Learn from a table's first rows. Returns the reason if ids have to be derived."""
        doubt = None
        while named := [(row, column) for row in sample if (column := self.column_of(row))]:
            cells, column = [row.record.get(column) for row, column in named], named[0][1]
            if are_rounded(cells):
                self._unusable, doubt = True, ROUNDED
            elif not self.vouched and _are_row_numbers(cells):
                # A database puts its counter beside the platform's id, which is tried next.
                self._counters.add(column)
                doubt = say("file.row_numbers", column=column_name(column))
            elif not self.vouched and _are_shared(cells, [row for row, _ in named]):
                self._unusable, doubt = True, say("file.shared_ids", column=column_name(column))
            else:
                return None
        return doubt

    def without_doubted(self, row: Row) -> Row:
        """Alone in the rejects file, a row number or a rounded id would pass for a real one."""
        doubted = row.layout.candidates.get("id", ()) if self._unusable else self._counters
        kept = {name: cell for name, cell in row.record.items() if name not in doubted}
        return replace(row, record=kept)


def _are_shared(cells: Sequence[Any], rows: Sequence[Row]) -> bool:
    """Two texts or more for each id: it names a post, a user or a task, not the row."""
    texts = {
        (given, text_of(row.get("title")), text_of(row.get("content")))
        for given, row in zip(map(id_of, cells), rows, strict=True)
        if given and not is_rounded(given)
    }
    return len(texts) >= max(3, 2 * len({given for given, *_ in texts}))


def are_rounded(cells: Sequence[Any]) -> bool:
    """A spreadsheet keeps 15 digits of a number, and turns the rest into zeros."""
    long = [cell for cell in cells if len(id_of(cell)) > _SPREADSHEET_DIGITS]
    # One or two ids in text may end in a zero by chance.
    telling = len(long) >= 3 or any(isinstance(cell, float) for cell in long)
    return telling and all(
        text.isdecimal() and not text[_SPREADSHEET_DIGITS:].strip("0") for text in map(id_of, long)
    )


def _are_row_numbers(cells: Sequence[Any]) -> bool:
    """Small numbers that start near 1, in any order, or that count on from another page."""
    ids = list(filter(None, map(id_of, cells)))
    if not ids or not all(map(is_small, ids)):
        return False
    lowest, highest = min(map(int, ids)), max(map(int, ids))
    telling = _A_PAGE if lowest < _LAST_PAGED_NUMBER else _TELLING_RUN
    counts_on = len(ids) >= telling and highest - lowest < len(ids)
    return counts_on or lowest < _TELLING_RUN or lowest <= len(ids) + 1


class SeenIds:
    """The text under each id of one file, in a temporary database so that memory stays flat."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, text INTEGER)")

    def taken_by_another(self, article: Article) -> bool:
        key, text = key_of(article.id), hash((article.title, article.content, article.source))
        execute = self._database.execute
        if execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (key, text)).rowcount:
            return False
        return bool(execute("SELECT text FROM seen WHERE id = ?", (key,)).fetchone()[0] != text)

    def close(self) -> None:
        self._database.close()
