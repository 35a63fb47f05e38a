"""Whether bytes are a feed, and their text as feedparser decodes it."""

import codecs
import re
from typing import Any

from corpus.errors import InputError
from phrases import say

_XML_FEED = re.compile(
    r"\s*(?:<!--.*?-->\s*|<[?!][^<]*)*+<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]", re.DOTALL
)
_JSON_FEED = re.compile(r'\s*\{.*?"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', re.DOTALL)
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WARNING = re.compile(rb"\s*(?:<[^<>]*>\s*)*(?:PHP )?(?:Warning|Notice|Deprecated|Strict)\b")
_START = re.compile(rb"<\?xml\s|<rss\s+(?:version|xmlns)|<feed\s+xml")
_LONGEST_WARNINGS = 2**16
# Many servers say this of whatever they send. feedparser tries its superset last in any case.
_SERVERS_DEFAULT = "iso-8859-1"
_XML = "application/xml; charset="
# feedparser's other guesses decode nearly any bytes, and make garbage of Chinese.
_TRUSTED_GUESSES = ("utf", "gb", "big5")


def is_feed(start: bytes, *, is_expected: bool) -> bool:
    """Where none is expected, only a server's warnings may precede it: a text can quote a feed."""
    if is_expected or _WARNING.match(start):
        start = _past_warnings(start)
    head = start.decode("utf-16" if start.startswith(_WIDE) else "utf-8-sig", "replace")
    return bool(_XML_FEED.match(head) or _JSON_FEED.match(head))


def feed_text(data: bytes, charset: str | None = None) -> str:
    """`charset` is the server's or the user's word. The text is given without a declaration."""
    from feedparser.encodings import convert_to_utf8  # Slow to load, and most imports do without.

    data, is_western = _past_warnings(data), charset == _SERVERS_DEFAULT
    if not charset or is_western:  # It is tried first, and then what the feed declares.
        charset = "" if data.startswith(_WIDE) else "utf-8"
    told: dict[str, Any] = {}
    try:
        converted: bytes = convert_to_utf8({"content-type": _XML + charset}, data, told)
    except ValueError:
        raise InputError(say("file.feed_undecodable")) from None
    used, declaration = told["encoding"].lower(), data.partition(b">")[0].lower()
    is_named = is_western or used == charset.lower() or used.encode() in declaration
    if not (is_named or used.startswith(_TRUSTED_GUESSES)):
        raise InputError(say("file.feed_undecodable"))
    return converted.decode().partition("?>")[2].strip()


def _past_warnings(data: bytes) -> bytes:
    """A JSON Feed, and a feed that begins with its root or a doctype, may quote another."""
    start = _START.search(data, 0, _LONGEST_WARNINGS)
    before = data[: start.start()].decode("utf-8-sig", "replace") if start else ""
    has_begun = before.lstrip().startswith(("{", "<!DOCTYPE rss", "<!DOCTYPE feed"))
    return data[start.start() :] if start and not (has_begun or _XML_FEED.match(before)) else data
