"""Which article is this? The one rule for files, feeds, Kafka and the API.

An id means something only within the feed or the source that gave it. A row that is a stored
article takes that article's id, since bookmarks, splits and flags name it. Any other row takes its
own id or, if that is another article's, a spare one by which it is found again.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from more_itertools import chunked, first_true, sliced

from corpus.article import Article
from corpus.document import digest_of
from corpus.versions import (
    has_same_text,
    is_edit,
    is_of_another_source,
    is_of_one_feed,
    is_recognisable,
    is_recrawl,
    is_reissue,
    is_wholly_different,
    plain_link,
    scoped_id,
    told_by,
)
from indexer.files import Entry, Notice, Place, Rejection
from indexer.files.times import doubt_about
from indexer.writing.known_articles import DryShelf, KnownArticles, Shelf
from phrases import say

# With a few articles on each page, one search has to return them all.
ENTRIES_AT_ONCE = 1000


class Overtaken(Exception):
    """Another writer has changed which articles a batch holds. Nothing of it was written."""


class _Row(NamedTuple):
    entry: Entry
    is_crowded: bool = False
    """Other rows of its file share its page."""
    links: Container[str | None] = ()
    """Those of the items that stand beside it."""
    is_stored: bool = False
    """Just as it is. It is left out unless another version is on its way."""


@dataclass(frozen=True, slots=True)
class _Settled:
    row: _Row
    article: Article
    digest_before: str | None
    """Of the article that it is to replace."""
    note: str | None


class Identities:
    """For one import. The articles that it gives are to be written in order."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._unwritten: deque[_Settled] = deque()
        self._counts: Counter[tuple[str, str]] = Counter()
        self._firsts: dict[tuple[str, str], tuple[Place, str]] = {}

    def settled(self, entries: Sequence[Entry]) -> list[Article]:
        return self._admitted(_rows_of(entries))

    def changing(self, entries: Sequence[Entry], unchanged: Sequence[bool]) -> list[Article]:
        """Like `settled`, without the articles that are stored just as they are."""
        rows = zip(_rows_of(entries), unchanged, strict=True)
        return self._admitted([row._replace(is_stored=is_so) for row, is_so in rows])

    def next_articles(self, count: int) -> list[Article]:
        return [self._unwritten[at].article for at in range(count)]

    def confirm(self, ids: Sequence[str], stamps: Mapping[str, Mapping[str, Any]]) -> None:
        """For the next articles, in their turn of the lease: they were settled outside it.

        After `Overtaken`, `next_articles` gives what is to be written instead.
        """
        before = [self._unwritten[at] for at in range(len(ids))]
        firsts = {each.article.id: each for each in reversed(before)}.values()
        is_sure = all(
            each.digest_before == stamps.get(each.article.id, {}).get("digest")
            # A newcomer may have arrived meanwhile under another id.
            and (each.digest_before or not (each.row.entry.is_item or each.row.entry.page))
            for each in firsts
            if each.row.entry.id_kind != "exact"
        )
        now = before if is_sure else self._settle([each.row for each in before], ())
        for at, each in enumerate(now):
            self._unwritten[at] = each
        if [(each.article.id, each.article) for each in now] != [
            (article_id, each.article) for article_id, each in zip(ids, before, strict=True)
        ]:
            raise Overtaken

    def written(self, count: int) -> list[Article]:
        """The next articles, which the shelf can now be asked about."""
        done = [self._unwritten.popleft() for _ in range(count)]
        for each in done:
            if each.note:
                entry = each.row.entry
                self._counts[kind := (each.note, entry.place.file)] += 1
                self._firsts.setdefault(kind, (entry.place, entry.shared_id or entry.article.id))
        return [each.article for each in done]

    def notices(self) -> Iterator[Notice]:
        """On what has been written."""
        for (note, file), count in self._counts.items():
            place, article_id = self._firsts[note, file]
            yield Notice(place, say(f"file.{note}", count=count, id=article_id))

    def _admitted(self, rows: Sequence[_Row]) -> list[Article]:
        is_plain = all(row.entry.id_kind == "exact" for row in rows)
        settled = self._settle(rows, () if is_plain else self._unwritten)
        self._unwritten += settled
        return [each.article for each in settled]

    def _settle(self, rows: Sequence[_Row], earlier: Collection[_Settled]) -> list[_Settled]:
        settled: list[_Settled] = []
        moving = {each.article.id for each in earlier}
        for some in sliced(rows, ENTRIES_AT_ONCE):
            known = self._shelf.known_to([row.entry for row in some if not row.is_stored])
            known.add(each.article for each in (*earlier, *settled))
            for row in some:
                if not row.is_stored or row.entry.article.id in moving:
                    settled.append(last := _settled(row._replace(is_stored=False), known))
                    known.add([last.article])
                    moving.add(last.article.id)
        return settled


def dry_run(items: Iterable[Entry | Rejection | Notice]) -> Iterator[Article | Rejection | Notice]:
    """What an import into an empty index would write and say, with no engine."""
    with closing(DryShelf()) as shelf:
        identities = Identities(shelf)
        for some in chunked(items, ENTRIES_AT_ONCE):
            settled = identities.settled([each for each in some if isinstance(each, Entry)])
            shelf.add(identities.written(len(settled)))
            articles = iter(settled)
            yield from (next(articles) if isinstance(each, Entry) else each for each in some)
        yield from identities.notices()


def _rows_of(entries: Sequence[Entry]) -> list[_Row]:
    distinct = {(each.page, each.place.file, each.article.id) for each in entries}
    crowds = Counter((page, file) for page, file, _ in distinct if page)
    links = defaultdict(set)
    for each in filter(lambda each: each.is_item, entries):
        links[each.place.file].add(each.article.url)
    return [
        _Row(each, crowds[each.page or 0, each.place.file] > 1, links.get(each.place.file, ()))
        for each in entries
    ]


def _settled(row: _Row, known: KnownArticles) -> _Settled:
    entry, note = row.entry, None
    if entry.id_kind == "exact":
        article = entry.article
    elif version := _item_again(row, known) if entry.is_item else _row_again(row, known):
        article = version
    else:
        article = entry.article.model_copy(update={"id": _free_id(entry, known)})
        note = "kept_apart" if article.id != entry.article.id else None
    old = known.get(article.id)
    if old and entry.id_kind != "exact" and not entry.is_item and is_wholly_different(article, old):
        note = "replaced"
    return _Settled(row, article, digest_of(old) if old else None, note)


def _row_again(row: _Row, known: KnownArticles) -> Article | None:
    """The row of a file or a program, as a version of the article that it already is."""
    entry, article = row.entry, row.entry.article
    holder = known.get(article.id)
    if holder and entry.id_kind == "derived":
        # The row as it was before its date was mended must not take the date away.
        is_mended = not article.published_at and told_by(article) == told_by(holder)
        is_dated = holder.published_at and not doubt_about(holder.published_at)
        return holder if is_mended and is_dated else article
    for old in known.among(entry.ids):
        is_numbered_alike = entry.id_kind == "derived" and article.title == old.title != ""
        is_spare = old.id == entry.derived_id and old.id not in entry.former_ids
        if is_spare and entry.id_kind == "given" and not holder:
            continue  # It was never kept apart, and many posts with ids may say the same.
        if _is_a_reading(old, entry) or (is_numbered_alike and _is_close(article, old)):
            return _as(old, article)
    if entry.id_kind != "derived":
        return _replacing(entry, holder, known.get(scoped_id(article, article.id)))
    others = known.on_page(entry.page) if entry.page else []
    for old in others:
        if is_recrawl(article, old, is_crowded=row.is_crowded or len(others) > 1):
            # A crawl of a list of links must not cost the page its body.
            return _as(old, article, content=article.content or old.content)
    undated = known.once_undated(article)
    return _as(undated, article) if undated else None


def _replacing(entry: Entry, holder: Article | None, apart: Article | None) -> Article | None:
    """A source replaces its own article by id. A small number must show that it is no row's."""
    article = entry.article
    for old in filter(None, (apart, holder)):
        if entry.id_kind == "small":
            is_its_own = is_edit(article, old)
        elif is_of_another_source(article, old):  # Unless it corrects the source's name.
            is_its_own = is_recognisable(article, old) and is_edit(_unsigned(article), old)
        else:
            is_its_own = True
        if is_its_own:
            return _as(old, article)
    return None


def _item_again(row: _Row, known: KnownArticles) -> Article | None:
    """A feed's item, as a version of the article that the same feed gave before."""
    entry, article, subscribed = row.entry, row.entry.article, row.entry.subscribed
    listed = subscribed.links if subscribed else row.links

    def is_the_feeds(old: Article) -> bool:
        if not subscribed:
            return is_of_one_feed(article, old)
        # Two subscriptions may bear one name, so an edit needs more than that.
        return old.id in subscribed.article_ids or (
            is_of_one_feed(article, old) and has_same_text(article, old)
        )

    by_id = [*filter(is_the_feeds, known.among(entry.ids))]
    by_heading = [
        old for old in known.headed_alike(article) if is_the_feeds(old) and is_reissue(article, old)
    ]
    if any(old.url != article.url and old.url in listed for old in by_heading):
        # The feed lists them side by side, so its links tell them apart.
        by_heading = [old for old in by_heading if old.url == article.url]
    if old := first_true(by_id, pred=lambda old: has_same_text(article, old)):
        is_signed_anew = plain_link(article.url) == plain_link(old.url)
        return _as(old, article, url=old.url if is_signed_anew else article.url)
    if old := first_true(by_heading, pred=lambda old: has_same_text(article, old)):
        return _as(old, article, **old.model_dump(include={"url", "published_at", "date_only"}))
    for old in (*by_id, *by_heading):
        if any(is_recognisable(each, old) for each in (article, *entry.readings)):
            return _as(old, article)
    return None


def _free_id(entry: Entry, known: KnownArticles) -> str:
    """An id within the row's source survives an edit, so it is tried before a derived one."""
    article, wanted = entry.article, entry.shared_id or entry.article.id
    if not (holder := known.get(wanted)):
        return article.id
    scoped = scoped_id(article, wanted)
    if (entry.is_item or is_of_another_source(article, holder)) and not known.get(scoped):
        return scoped
    return entry.derived_id


def _as(old: Article, article: Article, **kept: Any) -> Article:
    return article.model_copy(update={"id": old.id, **kept})


def _unsigned(article: Article) -> Article:
    return article.model_copy(update={"source": None})


def _is_close(new: Article, old: Article) -> bool:
    return is_edit(new, old) and not is_wholly_different(new, old)


def _is_a_reading(stored: Article, entry: Entry) -> bool:
    """An id alone proves nothing: a poor reading may have given it to several rows."""
    has_its_time = bool(entry.relative_time) and entry.relative_time in stored.extra.values()
    return any(
        told_by(reading) == told_by(stored)
        and (has_its_time or reading.published_at == stored.published_at)
        for reading in (entry.article, *entry.readings)
    )
