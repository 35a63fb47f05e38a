"""A feed's items as rows, under the names of an article's fields."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from corpus.errors import InputError, OverLimit
from indexer.files.columns import Recogniser
from indexer.files.feeds.parsing import Feed, ids_of, parse_feed
from indexer.files.options import ReadOptions
from indexer.files.reports import Notice, Place, Rejection, Report, Row
from indexer.files.times import doubt_about, parse_time
from phrases import say

MAX_FEED_BYTES = 100 * 2**20
_PICTURE = re.compile(r"<(?:img|video|audio|iframe|hr)\b", re.I)


def feed_rows(
    chunks: Iterable[bytes], place: Place, recogniser: Recogniser, options: ReadOptions
) -> Iterator[Row | Report]:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_FEED_BYTES:
            raise OverLimit(say("file.feed_too_large", limit=MAX_FEED_BYTES // 2**20))
    feed = parse_feed(bytes(data), options.encoding)
    return rows_of(feed, place, recogniser, options)


def rows_of(
    feed: Feed, place: Place, recogniser: Recogniser, options: ReadOptions
) -> Iterator[Row | Report]:
    """An item's number stands in for its line."""
    untimed = None
    for number, (item, article_id) in enumerate(zip(feed.items, ids_of(feed), strict=True), 1):
        record: dict[str, Any] = {
            "id": article_id,
            "title": item.title,
            # Pictures alone would not pass for HTML.
            "content": f"<div>{item.body}</div>" if _PICTURE.search(item.body) else item.body,
            "source": item.source or feed.title,
            "author": item.author,
            "url": feed.link_of(item),
            "published_at": None,
            "tags": item.tags,
        }
        try:
            record["published_at"] = _likely_moment(item.time, options)
        except InputError as error:
            record["extra.written_time"] = item.time
            untimed = untimed or Notice(
                place.at(number), say("file.items_undated", cause=str(error))
            )
        yield Row(place.at(number), record, recogniser.layout(tuple(record)), is_item=True)
    if untimed:
        yield untimed
    if feed.is_cut_short:
        yield Rejection(place, say("file.feed_cut"))


def _likely_moment(written: str, options: ReadOptions) -> datetime | None:
    if doubt := doubt_about(moment := _moment(written, options), written):
        raise doubt
    return moment


def _moment(written: str, options: ReadOptions) -> datetime | None:
    """In whole seconds, as RSS has them, so that an item is the same in a site's Atom feed."""
    try:
        moment = parse_time(written, options)
        return moment.replace(microsecond=0) if moment else None
    except InputError:
        with suppress(ValueError, OverflowError):  # Mail's names of zones, such as UT and MDT.
            if (moment := parsedate_to_datetime(written)).tzinfo:
                return moment
        raise
