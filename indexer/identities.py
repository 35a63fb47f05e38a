"""Under which id a row is stored: that of the article which it already is, if there is one.

A stored article keeps its id, since bookmarks, splits and flags name it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from corpus.article import Article
from corpus.versions import is_edit, is_recrawl, is_wholly_different, page_key_of
from engine.store import Store
from indexer.files import Entry, Notice, Place
from indexer.files.messages import say
from indexer.known_articles import KnownArticles, stored_unchanged

# With a few articles on each page, one search has to return them all.
ENTRIES_AT_ONCE = 1000


@dataclass
class Identities:
    """For one import."""

    store: Store
    _unwritten: dict[str, list[Article]] = field(default_factory=dict)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _firsts: dict[tuple[str, str], tuple[Place, str]] = field(default_factory=dict)

    def settled(self, entries: Sequence[Entry]) -> list[Article]:
        """Up to `ENTRIES_AT_ONCE` at a time. Their articles are to be written in order."""
        return self._articles_of(entries, [False] * len(entries))

    def changing(self, entries: Sequence[Entry]) -> list[Article]:
        """Like `settled`, without the articles that are stored just as they are."""
        unchanged = stored_unchanged(self.store, [entry.article for entry in entries])
        return self._articles_of(entries, unchanged)

    def written(self, ids: Iterable[str]) -> None:
        """The engine can now be asked about these, unless a later version is still on its way."""
        for article_id in ids:
            if versions := self._unwritten.get(article_id):
                del versions[0]
            if not versions:
                self._unwritten.pop(article_id, None)

    def notices(self) -> Iterator[Notice]:
        for (kind, file), count in self._counts.items():
            place, article_id = self._firsts[kind, file]
            yield Notice(place, say(kind, count=count, id=article_id))

    def _articles_of(self, entries: Sequence[Entry], unchanged: Sequence[bool]) -> list[Article]:
        others = [entry for entry, is_so in zip(entries, unchanged, strict=True) if not is_so]
        ids = {id_ for each in others for id_ in (each.article.id, *each.former_ids)}
        pages = {each.article.id: page for each in others if (page := _page(each))}
        rows = {(_page(each), each.place.file, each.article.id) for each in entries}
        crowds = Counter((page, file) for page, file, _ in rows if page)
        known = KnownArticles(self.store, ids, pages)
        known.add(versions[-1] for versions in self._unwritten.values())
        articles = []
        for entry, is_unchanged in zip(entries, unchanged, strict=True):
            if is_unchanged and entry.article.id not in self._unwritten:
                continue
            article = self._settled(entry, known, crowds[_page(entry) or 0, entry.place.file] > 1)
            if (old := known.get(article.id)) and is_wholly_different(article, old):
                self._note("replaced", entry, article.id)
            known.add([article])
            self._unwritten.setdefault(article.id, []).append(article)
            articles.append(article)
        return articles

    def _settled(self, entry: Entry, known: KnownArticles, is_crowded: bool) -> Article:
        article = entry.article
        holder = known.get(article.id)
        if holder and (entry.id_kind == "derived" or _is_a_reading(holder, entry)):
            return article
        for old in filter(None, map(known.get, entry.former_ids)):
            is_numbered_alike = entry.id_kind == "derived" and article.title == old.title != ""
            if _is_a_reading(old, entry) or (is_numbered_alike and _is_close(article, old)):
                return article.model_copy(update={"id": old.id})
        if holder and entry.id_kind == "small" and not is_edit(article, holder):
            self._note("kept_apart", entry, article.id)
            return Article.model_validate(dict(article) | {"id": ""})
        others = known.on_page(page) if (page := _page(entry)) else []
        for old in others:
            if is_recrawl(article, old, is_crowded=is_crowded or len(others) > 1):
                # A crawl of a list of links must not cost the page its body.
                body = article.content or old.content
                return article.model_copy(update={"id": old.id, "content": body})
        return article

    def _note(self, kind: str, entry: Entry, article_id: str) -> None:
        self._counts[kind, entry.place.file] += 1
        self._firsts.setdefault((kind, entry.place.file), (entry.place, article_id))


def _page(entry: Entry) -> int | None:
    return page_key_of(entry.article) if entry.id_kind == "derived" else None


def _is_close(new: Article, old: Article) -> bool:
    return is_edit(new, old) and not is_wholly_different(new, old)


def _is_a_reading(stored: Article, entry: Entry) -> bool:
    """An id alone proves nothing: a poor reading may have given it to several rows."""
    has_its_time = bool(entry.relative_time) and entry.relative_time in stored.extra.values()
    return any(
        _told_by(reading) == _told_by(stored)
        and (has_its_time or reading.published_at == stored.published_at)
        for reading in (entry.article, *entry.readings)
    )


def _told_by(article: Article) -> tuple[str | None, ...]:
    return article.title, article.content, article.source, article.author, article.url
