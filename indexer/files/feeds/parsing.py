"""From the text of RSS, Atom or JSON Feed to its items."""

import html
import io
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import orjson

from corpus.errors import InputError, OverLimit
from indexer.files.cells import label_of, text_of
from indexer.files.feeds.items import Feed, Item
from indexer.files.markup import body_text
from indexer.files.messages import say

_MAX_EXPANDED_CHARS = 50_000_000
_FEED_END = re.compile(r"</(?:rss|(?:\w+:)?feed|rdf:RDF)\s*>")
_ITEM_END = re.compile(r".*</(?:item|(?:\w+:)?entry)\s*>", re.DOTALL)
_ENTITY = re.compile(r"<!ENTITY[^>]*")


def parse_feed(text: str) -> Feed:
    text = text.lstrip("\ufeff").strip()
    return _json_feed(text) if text.startswith("{") else _xml_feed(text)


def _xml_feed(text: str) -> Feed:
    import feedparser  # Slow to load, and most imports do without it.

    if max(map(len, _ENTITY.findall(text)), default=0) * text.count("&") > _MAX_EXPANDED_CHARS:
        raise OverLimit(say("feed_expands", limit=_MAX_EXPANDED_CHARS))
    if is_cut_short := not _FEED_END.search(text):
        text = whole[0] if (whole := _ITEM_END.match(text)) else ""
    try:
        # A stream, since feedparser would take a string for an address or a file's name.
        parsed = feedparser.parse(
            io.BytesIO(text.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError) as error:
        raise InputError(say("feed_damaged", fault=error)) from None
    site = parsed.feed.get("link", "")
    items = tuple(_xml_item(entry, site) for entry in parsed.entries)
    return Feed(body_text(parsed.feed.get("title", "")), site, items, is_cut_short)


def _xml_item(entry: Any, site: str) -> Item:
    bodies = [each.get("value", "") for each in entry.get("content", ())]
    # feedparser also offers a guid as the link, whether or not it is an address.
    link = entry.get("link", "")
    if entry.get("guidislink") and not link.startswith(("http://", "https://")):
        link = ""
    return Item(
        guid=entry.get("id", ""),
        title=body_text(entry.get("title", "")),
        body=max(bodies, key=len, default="") or entry.get("summary", ""),
        link=_absolute(link, site),
        time=entry.get("published") or dict(entry).get("updated", ""),
        author=entry.get("author_detail", {}).get("name") or entry.get("author", ""),
        source=entry.get("source", {}).get("title", ""),
        tags=[tag.get("label") or tag.get("term") for tag in entry.get("tags", ())],
    )


def _json_feed(text: str) -> Feed:
    try:
        feed = orjson.loads(text)
        site = text_of(feed.get("home_page_url"))
        items = tuple(_json_item(entry, site) for entry in feed["items"])
    except orjson.JSONDecodeError as error:
        raise InputError(say("feed_not_json", fault=error)) from None
    except (AttributeError, LookupError, TypeError):
        raise InputError(say("feed_without_items")) from None
    return Feed(text_of(feed.get("title")), site, items)


def _json_item(entry: dict[str, Any], site: str) -> Item:
    plain = text_of(entry.get("content_text") or entry.get("summary"))
    authors = entry.get("authors") or [entry.get("author")]
    return Item(
        guid=text_of(entry.get("id")),
        title=text_of(entry.get("title")),
        body=text_of(entry.get("content_html")) or html.escape(plain, quote=False),
        link=_absolute(text_of(entry.get("url") or entry.get("external_url")), site),
        time=text_of(entry.get("date_published") or entry.get("date_modified")),
        author=label_of([each.get("name") if isinstance(each, dict) else each for each in authors]),
        tags=entry.get("tags") or (),
    )


def _absolute(link: str, site: str) -> str:
    with suppress(ValueError):
        if link and "://" not in link:
            return urljoin(site, link)
    return link
