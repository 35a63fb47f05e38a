"""What a table's articles lack, and what they leave unused."""

from collections.abc import Iterator, Sequence

from corpus.article import Article
from corpus.engagement import engagement_columns
from corpus.tone.labels import tone_columns
from indexer.files.messages import listed, say

# Records may each bring keys of their own.
_MOST_COLUMNS = 1000


class Tally:
    def __init__(self) -> None:
        self._total = self._undated = self._bodiless = 0
        self._kept: dict[str, str] = {}
        self._told: set[str] = set()

    def count(self, article: Article) -> None:
        self._total += 1
        self._undated += article.published_at is None
        self._bodiless += not article.content
        if len(self._kept) < _MOST_COLUMNS:
            self._kept |= article.extra

    def is_news(self, note: str) -> bool:
        """A note of each kind is given once, at the first row that calls for it."""
        kind = getattr(note, "kind", note)
        is_new = kind not in self._told
        self._told.add(kind)
        return is_new

    def notes(self, spare_columns: Sequence[str]) -> Iterator[str]:
        read_later = {*tone_columns(self._kept), *engagement_columns(self._kept)}
        if unused := [c for c in spare_columns if c in self._kept and c not in read_later]:
            yield say("unused", columns=listed(unused))
        if self._undated:
            yield say("undated", count=self._undated, total=self._total)
        if self._bodiless:
            yield say("bodiless", count=self._bodiless, total=self._total)
