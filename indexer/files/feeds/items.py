"""A feed's items, and the id under which each is known again, from a file or a subscription."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import orjson
import xxhash

from corpus.article import MAX_ID_BYTES

_UNIQUE_ANYWHERE = re.compile(
    r"https?://[^/]+/.|tag:.+,\d|urn:|[0-9a-f]{8}(-[0-9a-f]{4}){3}-", re.I
)
_CAMPAIGN = re.compile(r"(?<=[?&])utm_\w+=[^&#]*&?")


@dataclass(frozen=True)
class Item:
    guid: str = ""
    title: str = ""
    body: str = ""
    link: str = ""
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


def ids_of(feed: Feed) -> list[str]:
    """An edit keeps an item's id, unless it touches what tells the item from others in the feed."""
    ids = [_own_id(item, feed) for item in feed.items]
    for telling in ("title", "time", "body"):
        marks = [getattr(item, telling) for item in feed.items]
        sharing = defaultdict(set)
        for article_id, mark in zip(ids, marks, strict=True):
            sharing[article_id].add(mark)
        ids = [
            _hashed(article_id, mark) if len(sharing[article_id]) > 1 else article_id
            for article_id, mark in zip(ids, marks, strict=True)
        ]
    return ids


def _own_id(item: Item, feed: Feed) -> str:
    publisher = _untracked(feed.site) or feed.title
    name = _untracked(item.guid or item.link)
    if name.rstrip("/") == publisher.rstrip("/") or not name:
        # A title alone may head a new bulletin every day.
        return _hashed(
            publisher, item.title, item.time, "" if item.title and item.time else item.body
        )
    if _UNIQUE_ANYWHERE.match(name):
        return name if len(name.encode()) <= MAX_ID_BYTES else _hashed(name)
    return _hashed(publisher, name)


def _untracked(link: str) -> str:
    return _CAMPAIGN.sub("", link).rstrip("?&")


def _hashed(*parts: str) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(parts))[:24]
