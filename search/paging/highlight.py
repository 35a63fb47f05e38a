"""Marking keywords in the original text, whose offsets folding leaves as they are."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup, escape

from corpus.article import Article
from corpus.reposts import reposted_text
from search.query.expressions import Expression
from search.query.places import Finder, Places, Span
from search.query.syntax import parse

SNIPPET_CHARS = 140
_LEAD_CHARS = 30


@dataclass(frozen=True, slots=True)
class Marked:
    text: str
    marks: list[tuple[int, int]]

    @classmethod
    def from_html(cls, markup: str) -> "Marked":
        """The reverse of `html`."""
        marked = cls("", [])
        for number, piece in enumerate(map(html.unescape, re.split("</?mark>", str(markup)))):
            marked += cls(piece, [(0, len(piece))] if number % 2 else [])
        return marked

    def html(self) -> Markup:
        """The text, escaped, with `<mark>` around each keyword."""
        pieces, done = [], 0
        for start, end in self.marks:
            pieces.append(
                f"{escape(self.text[done:start])}<mark>{escape(self.text[start:end])}</mark>"
            )
            done = end
        return Markup("".join(pieces) + str(escape(self.text[done:])))

    def paragraphs(self) -> Iterator["Marked"]:
        """Its lines, without the space around them or the empty ones."""
        marks, at = self.marks[::-1], 0
        for line in self.text.splitlines(keepends=True):
            start, text = at + len(line) - len(line.lstrip()), line.strip()
            at += len(line)
            own = []
            while text and marks and marks[-1][0] < at:
                first, last = marks.pop()
                own.append((max(first - start, 0), min(last - start, len(text))))
                if last > at:
                    marks.append((at, last))
            if text:
                yield Marked(text, own)

    def __add__(self, other: "Marked") -> "Marked":
        shifted = [(start + len(self.text), end + len(self.text)) for start, end in other.marks]
        return Marked(self.text + other.text, self.marks + shifted)


@dataclass(frozen=True, slots=True)
class MarkedArticle:
    title: Marked
    body: Marked
    reposted: Marked
    snippet: Marked


class Highlighter:
    def __init__(self, query: str | Expression) -> None:
        self._finder = Finder(parse(query) if isinstance(query, str) else query)

    def article(self, article: Article) -> MarkedArticle:
        """All parts at once, since the pair that NEAR matched may lie in two of them."""
        texts = (article.title, article.content, reposted_text(article.extra))
        _, in_body, in_reposted = found = self._finder.find(*texts)
        title, body, reposted = map(_marked, texts, (each.spans for each in found))
        snippet = _snippet_of_both(body.text, reposted.text, in_body, in_reposted)
        return MarkedArticle(title, body, reposted, snippet)

    def summary(self, title: str, body: str, reposted: str) -> tuple[Marked, Marked]:
        """Only the title and the snippet of that."""
        in_title, in_body, in_reposted = self._finder.find(title, body, reposted)
        snippet = _snippet_of_both(body, reposted, in_body, in_reposted)
        return _marked(title, in_title.spans), snippet

    def title(self, title: str) -> Marked:
        return _marked(title, self._finder.find(title, "")[0].spans)

    def body(self, body: str) -> Marked:
        return _marked(body, self._finder.find("", body)[1].spans)

    def snippet(self, body: str) -> Marked:
        """A short stretch of the body around the pair that NEAR matched, or its first keyword."""
        return _snippet(body, self._finder.find("", body)[1])


def _snippet_of_both(body: str, reposted: str, in_body: Places, in_reposted: Places) -> Marked:
    snippet = _snippet(body, in_body)
    if in_reposted.pair or (in_reposted.spans and not in_body.spans):
        snippet += Marked(" // " if snippet.text else "", []) + _snippet(reposted, in_reposted)
    return snippet


def _snippet(text: str, found: Places) -> Marked:
    shown, done = "", 0
    spans: list[Span] = []
    for start, end in _stretches(found.pair or found.spans[:1], len(text)):
        shown += "…" * (start > done)
        shift = len(shown) - start
        spans += [(a + shift, b + shift) for a, b in found.spans if start <= a and b <= end]
        shown, done = shown + text[start:end], end
    return _marked(shown + "…" * (done < len(text)), spans)


def _stretches(shown: list[Span], length: int) -> list[Span]:
    """What to show of a text so that none of these spans is cut: one stretch, or two."""
    first, last = shown[0][0] if shown else 0, max((end for _, end in shown), default=0)
    if last <= SNIPPET_CHARS:
        return [(0, SNIPPET_CHARS)]
    if last - first > SNIPPET_CHARS and shown[-1][0] - shown[0][1] > 2 * _LEAD_CHARS:
        return [(max(start - _LEAD_CHARS, 0), end + _LEAD_CHARS) for start, end in shown]
    start = max(first - _LEAD_CHARS, min(first, last - SNIPPET_CHARS))
    start = max(0, min(start, length - SNIPPET_CHARS))
    return [(start, max(start + SNIPPET_CHARS, last))]


def _marked(text: str, spans: list[Span]) -> Marked:
    """Spans that overlap become one mark."""
    marks: list[Span] = []
    for start, end in spans:
        if marks and start < marks[-1][1]:
            marks[-1] = (marks[-1][0], max(end, marks[-1][1]))
        else:
            marks.append((start, end))
    return Marked(text, marks)
