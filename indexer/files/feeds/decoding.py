"""Whether bytes are a feed, and in which encoding. What a feed declares is often wrong."""

import codecs
import re
from contextlib import suppress

from corpus.errors import InputError
from indexer.files.text import UNDECODABLE, encoding_of

_XML_FEED = re.compile(
    r"\s*(?:<!--.*?-->\s*|<[?!][^<]*)*+<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]", re.DOTALL
)
_JSON_FEED = re.compile(r'\s*\{.*?"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org', re.DOTALL)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Feeds name the old standard, and use the characters of its successor.
_SUCCESSORS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso8859-1": "cp1252"}
_ASCII = bytes(range(128))
_BYTES_FOR_A_FAULT = 50


def is_feed(start: bytes) -> bool:
    head = start.decode("utf-16" if start.startswith(_WIDE) else "utf-8-sig", "replace")
    return bool(_XML_FEED.match(head) or _JSON_FEED.match(head))


def feed_text(data: bytes, encoding: str | None = None) -> str:
    """A summary that was cut inside a character costs that character, and not the feed."""
    if data.startswith(_WIDE):
        return data.decode("utf-16", "replace")
    tolerated = len(data.translate(None, _ASCII)) // _BYTES_FOR_A_FAULT
    for each in [encoding] if encoding else ["utf-8", _declared(data), None]:
        with suppress(LookupError, UnicodeError):
            text = data.decode(each or encoding_of(data), "replace")
            if text.count("\ufffd") - data.count("\ufffd".encode()) <= tolerated:
                return text
    raise InputError(UNDECODABLE)


def _declared(data: bytes) -> str | None:
    with suppress(LookupError):
        if match := _DECLARED.match(data):
            name = codecs.lookup(match[1].decode()).name
            return _SUCCESSORS.get(name, name)
    return None
