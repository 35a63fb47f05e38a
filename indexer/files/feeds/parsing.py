"""From the bytes of RSS, Atom or JSON Feed to its items."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson

from corpus.article import MAX_ID_BYTES, hashed_id
from corpus.errors import InputError, OverLimit
from indexer.files.cells import body_text, label_of, text_of
from indexer.files.feeds.decoding import feed_text
from phrases import say

_UNIQUE_ANYWHERE = re.compile(
    r"https?://[^/]+/.|tag:.+,\d|urn:|[0-9a-f]{8}(-[0-9a-f]{4}){3}-", re.I
)
_CAMPAIGN = re.compile(r"(?<=[?&])utm_\w+=[^&#]*&?")


@dataclass(frozen=True)
class Item:
    guid: str = ""
    title: str = ""
    body: str = ""
    """As HTML."""
    link: str = ""
    """As written, and so perhaps relative."""
    time: str = ""
    """As written."""
    author: str = ""
    source: str = ""
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Feed:
    title: str
    site: str
    items: tuple[Item, ...]
    is_cut_short: bool = False
    address: str = ""
    """Where it was fetched or, if it is a file, where it says that it is."""

    def link_of(self, item: Item) -> str:
        """A bridge serves another site's feed, whose relative links are meant for that site."""
        with suppress(ValueError):
            site = urljoin(self.address, self.site)
            is_bridged = urlsplit(site).hostname != urlsplit(self.address).hostname
            return _absolute(item.link, site if is_bridged else self.address)
        return item.link


def ids_of(feed: Feed) -> list[str]:
    """An edit keeps an item's id, unless it touches what tells the item from others in the feed."""
    ids = [_own_id(item, feed) for item in feed.items]
    for telling in ("title", "time", "body"):
        marks = [getattr(item, telling) for item in feed.items]
        sharing = defaultdict(set)
        for article_id, mark in zip(ids, marks, strict=True):
            sharing[article_id].add(mark)
        ids = [
            hashed_id(article_id, mark) if len(sharing[article_id]) > 1 else article_id
            for article_id, mark in zip(ids, marks, strict=True)
        ]
    return ids


def _own_id(item: Item, feed: Feed) -> str:
    publisher = _untracked(feed.site) or feed.title
    name = _untracked(item.guid or _absolute(item.link, feed.site))
    if name.rstrip("/") == publisher.rstrip("/") or not name:
        # A title alone may head a new bulletin every day.
        return hashed_id(
            publisher, item.title, item.time, "" if item.title and item.time else item.body
        )
    if _UNIQUE_ANYWHERE.match(name):
        return name if len(name.encode()) <= MAX_ID_BYTES else hashed_id(name)
    return hashed_id(publisher, name)


def _untracked(link: str) -> str:
    return _CAMPAIGN.sub("", link).rstrip("?&")


_MAX_EXPANDED_CHARS = 50_000_000
_FEED_END = re.compile(r"</(?:rss|(?:\w+:)?feed|rdf:RDF)\s*>")
_ITEM_END = re.compile(r".*</(?:item|(?:\w+:)?entry)\s*>", re.DOTALL)
_ENTITY = re.compile(r"<!ENTITY[^>]*")
_CDATA_OR_BARE_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:]]>|\Z)|&(?!#?\w+;)", re.DOTALL | re.ASCII)
_PICTURE = re.compile(r"<img\s[^<>]*src=", re.I)


def parse_feed(data: bytes, charset: str | None = None) -> Feed:
    text = feed_text(data, charset)
    return _json_feed(text) if text.startswith("{") else _xml_feed(text)


def with_ampersands_escaped(xml: str) -> str:
    """Many publishers leave & bare, and a lenient parser then reads `&copy=2` as `©=2`."""
    return _CDATA_OR_BARE_AMPERSAND.sub(lambda each: "&amp;" if each[0] == "&" else each[0], xml)


def _xml_feed(text: str) -> Feed:
    import feedparser  # Slow to load, and most imports do without it.

    if max(map(len, _ENTITY.findall(text)), default=0) * text.count("&") > _MAX_EXPANDED_CHARS:
        raise OverLimit(say("file.feed_expands", limit=_MAX_EXPANDED_CHARS))
    if is_cut_short := not _FEED_END.search(text):
        text = whole[0] if (whole := _ITEM_END.match(text)) else ""
    try:
        # A stream, since feedparser would take a string for an address or a file's name.
        parsed = feedparser.parse(
            io.BytesIO(with_ampersands_escaped(text).encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError) as error:
        raise InputError(say("file.feed_damaged", fault=error)) from None
    feed, is_atom = parsed.feed, parsed.get("version", "").startswith("atom")
    items = tuple(_xml_item(entry, is_atom) for entry in parsed.entries)
    own = (each.get("href", "") for each in feed.get("links", ()) if each.get("rel") == "self")
    return Feed(_title_of(feed, is_atom), feed.get("link", ""), items, is_cut_short, next(own, ""))


def _is_plain(detail: Any, is_atom: bool) -> bool:
    """Only Atom says which of its texts are HTML."""
    return is_atom and detail.get("type") == "text/plain"


def _title_of(element: Any, is_atom: bool) -> str:
    title: str = element.get("title", "")
    if _is_plain(element.get("title_detail", {}), is_atom):
        return title
    return body_text(f"<div>{title}</div>" if _PICTURE.search(title) else title)


def _body_of(entry: Any, is_atom: bool) -> str:
    texts = [each for each in entry.get("content", ()) if each.get("value")]
    summary = {**entry.get("summary_detail", {}), "value": entry.get("summary", "")}
    text = max(texts, key=lambda each: len(each["value"]), default=summary)
    body: str = text["value"]
    return html.escape(body, quote=False) if _is_plain(text, is_atom) else body


def _link_of(entry: Any) -> str:
    """feedparser also offers an id as the link, whether or not it is an address."""
    link: str = entry.get("link", "")
    is_stated = any(each.get("href") == link for each in entry.get("links", ()))
    return link if is_stated or link.startswith(("http://", "https://", "/")) else ""


def _xml_item(entry: Any, is_atom: bool) -> Item:
    return Item(
        guid=entry.get("id", ""),
        title=_title_of(entry, is_atom),
        body=_body_of(entry, is_atom),
        link=_link_of(entry),
        time=entry.get("published") or dict(entry).get("updated", ""),
        author=entry.get("author_detail", {}).get("name") or entry.get("author", ""),
        source=entry.get("source", {}).get("title", ""),
        tags=[tag.get("label") or tag.get("term") for tag in entry.get("tags", ())],
    )


def _json_feed(text: str) -> Feed:
    try:
        feed = orjson.loads(text)
        site = text_of(feed.get("home_page_url"))
        items = tuple(map(_json_item, feed["items"]))
    except orjson.JSONDecodeError as error:
        raise InputError(say("file.feed_not_json", fault=error)) from None
    except (AttributeError, LookupError, TypeError):
        raise InputError(say("file.feed_without_items")) from None
    return Feed(text_of(feed.get("title")), site, items, address=text_of(feed.get("feed_url")))


def _json_item(entry: dict[str, Any]) -> Item:
    plain = text_of(entry.get("content_text") or entry.get("summary"))
    authors = entry.get("authors") or [entry.get("author")]
    return Item(
        guid=text_of(entry.get("id")),
        title=text_of(entry.get("title")),
        body=text_of(entry.get("content_html")) or html.escape(plain, quote=False),
        link=text_of(entry.get("url") or entry.get("external_url")),
        time=text_of(entry.get("date_published") or entry.get("date_modified")),
        author=label_of([each.get("name") if isinstance(each, dict) else each for each in authors]),
        tags=entry.get("tags") or (),
    )


def _absolute(link: str, base: str) -> str:
    with suppress(ValueError):
        if link and not urlsplit(link).scheme:
            return urljoin(base, link)
    return link
