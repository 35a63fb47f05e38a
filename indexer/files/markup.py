"""The text of a body that a crawler left as HTML."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

from corpus.errors import OverLimit
from indexer.files.messages import say

_BLOCKS = "p,div,li,tr,h1,h2,h3,h4,h5,h6,section,article,blockquote,pre,figure,table,ul,ol,br"
_OTHER_TAGS = "a,span,b,i,u,em,strong,font,td,body,html"
_UNSEEN = ["script", "style", "noscript", "template", "iframe", "svg"]
# Angle brackets alone prove nothing: prose has <正>, a<b and the names of tags.
_CLOSING = f"{_BLOCKS},{_OTHER_TAGS}".replace(",", "|")
_MARKUP = re.compile(rf"</(?:{_CLOSING})>|<br ?/?>|^<(?:p|div)[ >]", re.I)
_HIGHLIGHT = re.compile(r"<(em|font|span|b|strong|mark|i|u|a)\b[^<>]{0,300}>([^<>]*)</\1>", re.I)
_DEEPEST_HIGHLIGHT = 3
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[0-9a-fA-F]{2,5});")
# The parser's time grows with the square of the nesting, which the number of tags bounds.
MAX_TAGS = 50_000


def body_text(body: str) -> str:
    if "<" not in body or not _MARKUP.search(body):
        return without_entities(body)
    if body.count("<") > MAX_TAGS:
        raise OverLimit(say("too_many_tags", limit=MAX_TAGS))
    page = LexborHTMLParser(body)
    page.strip_tags(_UNSEEN)
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    for cell in page.css("td,th"):
        cell.insert_after(" ")
    for picture in page.css("img[alt^='[']"):  # Weibo's emoticons, such as [怒], carry the tone.
        picture.insert_after(picture.attributes["alt"] or "")
    lines = (page.body.text() if page.body else "").replace("\xa0", " ").splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def without_highlights(title: str) -> str:
    """Search pages mark the keyword in a title. Other angle brackets are the title's own."""
    for _ in range(_DEEPEST_HIGHLIGHT):
        title = _HIGHLIGHT.sub(r"\2", title)
    return title


def without_entities(text: str) -> str:
    """Only entities with their semicolon: `?a=1&copy=2` is an address."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", " "), text).strip()
