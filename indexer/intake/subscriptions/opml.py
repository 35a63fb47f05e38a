"""The list of feeds that a feed reader exports."""

import re
from html.parser import HTMLParser
from typing import BinaryIO

from corpus.errors import InputError, OverLimit
from engine.outbound.addresses import MAX_URL_CHARS
from indexer.files.feeds.decoding import feed_text
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Options, Subscription

MAX_OPML_BYTES = 2 * 2**20
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


def read_opml(file: BinaryIO, options: Options) -> list[Subscription]:
    """Each feed has its own name, and the folder that holds it as its category."""
    data = file.read(MAX_OPML_BYTES + 1)
    if len(data) > MAX_OPML_BYTES:
        raise OverLimit(f"The OPML file is over the limit of {MAX_OPML_BYTES // 2**20} MB.")
    outlines = _Outlines()
    # Many lists leave & unescaped, and then `&region=` must not be read as ®.
    outlines.feed(_BARE_AMPERSAND.sub("&amp;", feed_text(data)).replace("<![", "<!"))
    if not outlines.feeds:
        raise InputError("The file lists no feed. Export OPML from your reader, and give that.")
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
                raise OverLimit(f"An address is over the limit of {MAX_URL_CHARS:,} characters.")
            self.feeds.append((url, "" if "://" in name else name, folder))
        self._open.append(folder if url else name)

    def handle_endtag(self, tag: str) -> None:
        if tag == "outline" and self._open:
            self._open.pop()
