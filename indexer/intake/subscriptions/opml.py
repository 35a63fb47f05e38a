"""The list of feeds that a feed reader exports."""

from html.parser import HTMLParser
from typing import BinaryIO

from corpus.errors import InputError, OverLimit
from indexer.files.feeds.decoding import feed_text
from indexer.files.feeds.parsing import with_ampersands_escaped
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Options, Subscription
from outbound.addresses import MAX_URL_CHARS
from phrases import say

MAX_OPML_BYTES = 2 * 2**20


def read_opml(file: BinaryIO, options: Options) -> list[Subscription]:
    """Each feed has its own name, and the folder that holds it as its category."""
    data = file.read(MAX_OPML_BYTES + 1)
    if len(data) > MAX_OPML_BYTES:
        raise OverLimit(say("source_error.large_opml", limit=MAX_OPML_BYTES // 2**20))
    outlines = _Outlines()
    outlines.feed(with_ampersands_escaped(feed_text(data)).replace("<![", "<!"))
    if not outlines.feeds:
        raise InputError(say("source_error.empty_opml"))
    return [
        Subscription.model_validate(
            dict(options) | {"url": url, "name": name, "category": options.category or folder}
        )
        for url, name, folder in outlines.feeds
    ]


class _Outlines(HTMLParser):
    """Lists that were edited by hand are rarely well-formed XML, and this parser does not mind."""

    def __init__(self) -> None:
        super().__init__()
        self.feeds: list[tuple[str, str, str]] = []
        self._open: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag != "outline":
            return
        given, folder = dict(attrs), self._open[-1] if self._open else ""
        name = (given.get("title") or given.get("text") or "")[:MAX_NAME_CHARS]
        if url := given.get("xmlurl"):
            if len(url) > MAX_URL_CHARS:
                raise OverLimit(say("address_error.one_too_long", limit=MAX_URL_CHARS))
            self.feeds.append((url, "" if "://" in name else name, folder))
        self._open.append(folder if url else name)

    def handle_endtag(self, tag: str) -> None:
        if tag == "outline" and self._open:
            self._open.pop()
