"""The articles that an import's rows may turn out to be: stored ones, and those on their way."""

import re
import sqlite3
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol

from corpus.article import Article, key_of
from corpus.document import ARTICLE_FIELDS, UNDATED, digest_of
from corpus.text.folding import fold
from corpus.versions import body_key_of, page_key_of, told_by
from indexer.files import Entry

if TYPE_CHECKING:  # A dry run does without the engine's client.
    from engine.store import Store

# A page with more articles is a thread of comments, whose rows are not compared with each other.
MOST_ON_A_PAGE = 5
_MOST_ALIKE = 5_000
_MOST_UNDER_A_MARK = 50
_HASHED = re.compile(r"[0-9a-f]{24}")

Json = dict[str, Any]


class KnownArticles:
    def __init__(self, articles: Iterable[Article], threads: Collection[int] = ()) -> None:
        self._by_id: dict[str, Article] = {}
        self._marked: dict[Hashable, set[str]] = {}
        self._threads = threads
        self.add(articles)

    def add(self, articles: Iterable[Article]) -> None:
        for article in articles:
            for mark in _marks_of(before) if (before := self.get(article.id)) else ():
                self._marked[mark].discard(article.id)
            self._by_id[article.id] = article
            for mark in _marks_of(article):
                self._marked.setdefault(mark, set()).add(article.id)

    def get(self, article_id: str) -> Article | None:
        return self._by_id.get(article_id)

    def among(self, ids: Iterable[str]) -> list[Article]:
        return [*filter(None, map(self.get, ids))]

    def on_page(self, page: int) -> list[Article]:
        is_thread = page in self._threads or len(self._marked.get(page, ())) > MOST_ON_A_PAGE
        return [] if is_thread else self._under(page)

    def headed_alike(self, article: Article) -> list[Article]:
        return self._under(_heading_of(article))

    def once_undated(self, article: Article) -> Article | None:
        """The same row as it went in with no time and no id, whether it has been mended or not."""
        marks = (_telling(article, article.published_at), _telling(article, None))
        found = (old for mark in marks if article.published_at for old in self._under(mark))
        return next((old for old in found if _HASHED.fullmatch(old.id)), None)

    def _under(self, mark: Hashable) -> list[Article]:
        return self.among(sorted(self._marked.get(mark, ())))


class Shelf(Protocol):
    def known_to(self, entries: Sequence[Entry]) -> KnownArticles:
        """At least the articles that these may be."""


@dataclass(frozen=True)
class IndexShelf:
    """Each kind of lookup is one request, however many entries there are."""

    store: "Store"

    def holds(self, articles: Sequence[Article]) -> list[bool]:
        """Whether each is searchable just as it is. No stored text is read for this."""
        ids = list({article.id for article in articles})
        body = {"query": {"terms": {"id": ids}}, "size": len(ids), "sort": ["_doc"]}
        body |= {"stored_fields": "_none_", "docvalue_fields": ["id", "digest_key"]}
        hits = self._search(body)["hits"]["hits"]
        keys = {hit["fields"]["id"][0]: hit["fields"].get("digest_key") for hit in hits}
        return [each.id in keys and keys[each.id] == [key_of(digest_of(each))] for each in articles]

    def known_to(self, entries: Sequence[Entry]) -> KnownArticles:
        if not (ids := list({article_id for each in entries for article_id in each.ids})):
            return KnownArticles(())
        stored = self.store.engine.get(self.store.index("articles"), ids, ARTICLE_FIELDS)
        absent = [each for each in entries if each.article.id not in stored]
        counts = self._counts_on({each.page for each in absent if each.page})
        threads = {page for page, count in counts.items() if count > MOST_ON_A_PAGE}
        documents: list[Json] = []
        if few := sorted(counts.keys() - threads):
            documents += self._matching({"terms": {"page": few}}, MOST_ON_A_PAGE * len(few))
        rows = [each.article for each in absent if each.id_kind == "derived"]
        items = [each.article for each in entries if each.is_item]
        if alike := [*_like_dated_rows(rows), *_like_items(items)]:
            documents += self._matching({"bool": {"should": alike}}, _MOST_ALIKE)
        return KnownArticles(map(Article.model_validate, [*documents, *stored.values()]), threads)

    def _counts_on(self, pages: Collection[int]) -> dict[int, int]:
        if not pages:
            return {}
        body = {
            "size": 0,
            "query": {"terms": {"page": list(pages)}},
            "aggs": {"pages": {"terms": {"field": "page", "size": len(pages)}}},
        }
        buckets = self._search(body)["aggregations"]["pages"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def _matching(self, query: Json, most: int) -> list[Json]:
        body = {"query": query, "size": most, "sort": [{"arrived": "desc"}]}
        hits = self._search(body | {"_source": ARTICLE_FIELDS})["hits"]["hits"]
        return [hit["_source"] for hit in hits]

    def _search(self, body: Json) -> Json:
        return self.store.engine.search(self.store.index("articles"), body)


class DryShelf:
    """What a dry run would have written, in a temporary database so that memory stays flat."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript("""
            CREATE TABLE articles (id TEXT PRIMARY KEY, article TEXT);
            CREATE TABLE marks (mark INTEGER, id TEXT);
            CREATE INDEX by_mark ON marks (mark);
        """)

    def add(self, articles: Sequence[Article]) -> None:
        rows = ((each.id, each.model_dump_json()) for each in articles)
        self._database.executemany("REPLACE INTO articles VALUES (?, ?)", rows)
        marks = ((hash(mark), each.id) for each in articles for mark in _marks_of(each))
        self._database.executemany("INSERT INTO marks VALUES (?, ?)", marks)

    def known_to(self, entries: Sequence[Entry]) -> KnownArticles:
        ids = {article_id for each in entries for article_id in each.ids}
        sought = [each.article for each in entries if each.id_kind in ("derived", "feed")]
        marks = {mark for each in sought for mark in (*_marks_of(each), _telling(each, None))}
        latest = (
            f"SELECT id FROM marks WHERE mark = ? ORDER BY rowid DESC LIMIT {_MOST_UNDER_A_MARK}"
        )
        ids.update(self._each(latest, map(hash, marks)))
        found = self._each("SELECT article FROM articles WHERE id = ?", ids)
        return KnownArticles(map(Article.model_validate_json, found))

    def close(self) -> None:
        self._database.close()

    def _each(self, query: str, keys: Iterable[object]) -> Iterator[str]:
        return (row[0] for key in keys for row in self._database.execute(query, (key,)))


def _marks_of(article: Article) -> list[Hashable]:
    marks = (page_key_of(article), _heading_of(article), _telling(article, article.published_at))
    return [*filter(None, marks)]


def _heading_of(article: Article) -> Hashable:
    return article.source, article.title or article.content


def _telling(article: Article, moment: datetime | None) -> Hashable:
    return *told_by(article), moment


def _like_dated_rows(rows: Sequence[Article]) -> Iterator[Json]:
    if dated := [each for each in rows if each.published_at]:
        times = {"terms": {"newest": [UNDATED, *_times_of(dated)]}}
        labels = (_one_of("source", dated), _one_of("author", dated))
        yield {"bool": {"filter": [_bodies_of(dated), times, *labels]}}


def _like_items(items: Sequence[Article]) -> Iterator[Json]:
    if items:
        either = [_bodies_of(items), {"terms": {"newest": _times_of(items)}}]
        yield {"bool": {"filter": [_one_of("source", items), {"bool": {"should": either}}]}}


def _bodies_of(articles: Sequence[Article]) -> Json:
    keys = {body_key_of(fold(each.title), fold(each.content)) for each in articles}
    return {"terms": {"body_key": list(keys)}}


def _times_of(articles: Sequence[Article]) -> list[int]:
    """As `newest` holds them. A date field would make a clause of each."""
    moments = filter(None, (each.published_at for each in articles))
    return list({-round(moment.timestamp() * 1000) for moment in moments})


def _one_of(field: str, articles: Sequence[Article]) -> Json:
    labels = {getattr(each, field) for each in articles}
    either: list[Json] = [{"terms": {field: list(labels - {None})}}]
    if None in labels:
        either.append({"bool": {"must_not": {"exists": {"field": field}}}})
    return {"bool": {"should": either}}
