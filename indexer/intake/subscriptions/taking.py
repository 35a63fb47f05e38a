"""From a server's answer to written articles. An item seen before stays as it is, or deleted."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from urllib.parse import urljoin

import xxhash
from more_itertools import chunked, map_reduce

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS, article_in, digest_of
from corpus.errors import InputError
from corpus.text.cleaning import cleaned
from corpus.versions import has_same_text, is_recognisable, plain_link
from engine.store import Store
from indexer.files import (
    ARTICLE_COLUMNS,
    Entry,
    Notice,
    Place,
    ReadOptions,
    Rejection,
    Row,
    article_from_record,
)
from indexer.files.cells import label_of
from indexer.files.columns import Recogniser
from indexer.files.feeds import is_feed
from indexer.files.feeds.parsing import parse_feed
from indexer.files.feeds.rows import rows_of
from indexer.files.reading import Subscribed
from indexer.history.recording import Recording
from indexer.history.set_aside import set_aside
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.sources.records import Source
from indexer.intake.subscriptions.full_text import NoText, Pages
from indexer.intake.subscriptions.manners import Held
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Options, Position, Subscription
from indexer.intake.subscriptions.saved import subscription_of
from indexer.writing.writer import write_entries
from outbound import Answer, RequestFailed, Target
from phrases import say

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Reading:
    title: str
    conditions: dict[str, str]
    articles: list[Article] = field(default_factory=list)
    """As the feed gives them, without the subscription's name and category."""
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failure: SourceFailed | None = None
    """The feed is cut short, and these are its whole items."""


def reading_of(answer: Answer, subscription: Subscription, options: ReadOptions) -> Reading:
    if answer.status != 200:
        raise SourceFailed("status", say("source_error.status", status=answer.status))
    if not is_feed(answer.body, is_expected=True):
        raise SourceFailed("not_a_feed", say("source_error.not_a_feed"))
    try:
        feed = replace(parse_feed(answer.body, answer.charset), address=_folder_of(answer.url))
    except InputError as error:
        raise SourceFailed("unreadable", str(error)) from None

    title = subscription.without_address(feed.title)
    articles, rejections, notes, failure = [], [], [], None
    for item in rows_of(feed, Place("feed"), Recogniser(ARTICLE_COLUMNS, {}), options):
        if isinstance(item, Row):
            record = {**item.record, "source": subscription.without_address(item.record["source"])}
            try:
                articles.append(article_from_record(record, options))
            except InputError as error:  # With no number, since an item moves down its feed.
                rejections.append(Rejection(Place("item"), str(error), record))
        elif isinstance(item, Notice):
            notes.append(str(item.message))
        else:
            failure = SourceFailed("unreadable", item.cause)
    conditions = {
        asked: value
        for told, asked in _CONDITIONS.items()
        if not failure and (value := answer.headers.get(told)) and value.isprintable()
    }
    return Reading(title[:MAX_NAME_CHARS], conditions, articles, rejections, notes, failure)


def _folder_of(url: str) -> str:
    """All that a relative link needs. Viewers see links, and the rest may hold a secret."""
    target = Target.of(url)
    return urljoin(f"{target.scheme}://{target.authority}{target.path}", ".")


_SUMMARY_CHARS = 1_000
_PAGE_TRIES = 3
_SECONDS_FOR_PAGES = 120.0
_FORMER_ITEMS_KEPT = 200
_BATCH = 1_000


def take(store: Store, source: Source, reading: Reading, pages: Pages) -> tuple[Haul, Position]:
    before, options = source.position, subscription_of(source).for_articles
    items = {_key(each.id): each for each in reading.articles}
    versions = _versions_of(items, before.seen)
    refused = {_key(repr(each.original)): each for each in reading.rejections}
    entries, ids = _entries_for(store, items, versions, before, options)
    notes, tries = list(reading.notes), {}
    if options.full_text:
        # Before the first write, since monitors look at an article when it arrives.
        tried = {key: before.tries.get(version, 0) for key, version in versions.items()}
        tries = {versions[key]: n for key, n in _complete(entries, tried, pages, notes).items()}

    haul = Haul(unchanged=len(reading.articles) - len(entries), rejected=len(refused))
    recording = Recording(store, "subscription", source.name)
    recording.count({"rejected": haul.rejected, "unchanged": haul.unchanged})
    for keys in chunked(entries, _BATCH):
        written = write_entries(store, [entries[key] for key in keys], recording)
        ids |= zip(map(versions.__getitem__, keys), written.ids, strict=True)
        haul += Haul.of(written.outcomes, [*filter(None, written.ids)])
        notes += (each.message for each in written.notices)
    unseen = [each for key, each in refused.items() if key not in before.seen]
    set_aside(store, source.id, unseen, recording.id or "")

    follows_gap = not reading.failure and before.shares_none_of(versions, ids)
    seen = dict.fromkeys(refused, "") | versions
    former = (each for each in before.seen.items() if each[0] not in seen and each[1] not in ids)
    seen |= list(islice(former, _FORMER_ITEMS_KEPT))
    ids |= {each: before.ids[each] for each in seen.values() if each in before.ids.keys() - ids}
    conditions = {} if tries else reading.conditions
    position = Position(conditions=conditions, seen=seen, ids=ids, options=options, tries=tries)
    return replace(haul, notes=notes, follows_gap=follows_gap), position


def _entries_for(
    store: Store,
    items: Mapping[str, Article],
    versions: Mapping[str, str],
    before: Position,
    options: Options,
) -> tuple[dict[str, Entry], dict[str, str]]:
    """What is to be written, by its item's key, and the ids of the items that were seen before.

    New options, or a page that is still wanted, change an article only while it is stored.
    """
    earlier = before.options or options
    ids = {each: before.ids[each] for each in versions.values() if each in before.ids}
    wanted = {
        key: ids.get(version, before.ids.get(before.seen.get(key, ""), items[key].id))
        for key, version in versions.items()
        if version not in ids or version in before.tries or options != earlier
    }
    stored = _stored(store, [*filter(None, wanted.values())])
    own_ids, entries = set(before.ids.values()), {}
    subscribed = Subscribed(own_ids, {each.url for each in items.values()})
    for key, article_id in wanted.items():
        item, version, own = items[key], versions[key], stored.get(article_id)
        then = _labelled(item, item, earlier)
        if version not in ids and before.seen.get(key) not in before.ids:
            # Format 2 kept no ids, and another feed's item may have taken this one's.
            is_known = key in before.seen or key in before.tries
            own = own if own and is_known and _was_written_from(then, own) else None
            own_ids.update([own.id] if own else ())
            if before.seen.get(key) == _key(f"{digest_of(then)} {earlier.full_text}"):
                ids[version] = own.id if own else ""
        if version not in ids:
            entries[key] = _entry_of(item, own, options, subscribed)
        elif own and own.source == then.source and (version in before.tries or options != earlier):
            is_page_due = version in before.tries or not earlier.full_text
            summaries = _summaries(item, options) if is_page_due else ()
            entries[key] = replace(Entry.exact(_labelled(own, item, options)), readings=summaries)
    return entries, ids


def _entry_of(
    item: Article, own: Article | None, options: Options, subscribed: Subscribed
) -> Entry:
    """For a new or changed item. `own` is what the feed last gave under its id."""
    article, summaries = _labelled(item, item, options), _summaries(item, options)
    if summaries and own and _is_headed_alike(item, own):  # For a page that fails today.
        article = article.model_copy(update={"content": max(item.content, own.content, key=len)})
    former_ids = (own.id,) if own else ()
    return Entry(article, Place("feed"), "feed", summaries, former_ids, subscribed=subscribed)


def _summaries(item: Article, options: Options) -> tuple[Article, ...]:
    """The item, if its page is to be fetched."""
    return (item,) if options.full_text and item.url and len(item.content) < _SUMMARY_CHARS else ()


def _complete(
    entries: dict[str, Entry], tried: Mapping[str, int], pages: Pages, notes: list[str]
) -> dict[str, int]:
    """Put pages' texts in place of summaries, which stay as the entries' other readings.

    Returns the tries of those to ask for again.
    """
    deadline, tries = time.monotonic() + _SECONDS_FOR_PAGES, {}
    for key, entry in entries.items():
        for summary in entry.readings:
            if time.monotonic() >= deadline:
                tries[key] = tried[key]
                continue
            try:
                text = max(summary.content, pages.text_of(summary.url or ""), key=len)
            except (NoText, RequestFailed) as error:
                notes.append(say("source_error.summaries_kept", cause=error))
                failures = tried[key] + (not isinstance(error, Held))
                if isinstance(error, RequestFailed) and failures < _PAGE_TRIES:
                    tries[key] = failures
            else:
                whole = entry.article.model_copy(update={"content": text})
                entries[key] = replace(entry, article=whole)
    return tries


def _versions_of(items: Mapping[str, Article], seen: Mapping[str, str]) -> dict[str, str]:
    """Each stays under a new guid, a link that is signed anew, and another title of the feed.

    Where items stand side by side and differ in nothing else, the whole link names each.
    """

    def version_at(item: Article, url: str | None) -> str:
        return _key(digest_of(item.model_copy(update={"id": "", "source": None, "url": url})))

    versions = {key: version_at(each, plain_link(each.url)) for key, each in items.items()}
    links = map_reduce(items, versions.__getitem__, lambda key: items[key].url, set)
    for key, item in items.items():
        is_twin = len(links[versions[key]]) > 1 and seen.get(key) != versions[key]
        if (whole := version_at(item, item.url)) == seen.get(key) or is_twin:
            versions[key] = whole
    return versions


def _labelled(article: Article, item: Article, options: Options) -> Article:
    source = label_of(cleaned(options.name)) or None if options.name else item.source
    category = label_of(cleaned(options.category)) or item.category
    return article.model_copy(update={"source": source, "category": category})


def _was_written_from(item: Article, stored: Article) -> bool:
    is_alike = _is_headed_alike(item, stored) or is_recognisable(item, stored)
    return has_same_text(item, stored) or (item.source == stored.source and is_alike)


def _is_headed_alike(item: Article, stored: Article) -> bool:
    return (item.title, item.published_at) == (stored.title, stored.published_at)


def _stored(store: Store, ids: Sequence[str]) -> dict[str, Article]:
    found = store.engine.get(store.index("articles"), ids, ARTICLE_FIELDS)
    return {article_id: article_in(each, store.zone) for article_id, each in found.items()}


def _key(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(text.encode())
