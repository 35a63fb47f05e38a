"""Marking keywords in the original text, whose offsets folding leaves as they are."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup, escape

from corpus.article import Article
from corpus.text.folding import fold
from corpus.text.matching import (
    FIELD_BREAK,
    TITLE_END,
    Offsets,
    is_chinese,
    joined,
    joint_readings,
    places,
    readings,
    unfenced_readings,
)
from corpus.text.reposts import reposted_text
from corpus.text.showing import body_end, body_start
from search.query.expressions import Expression, InField, Keyword, Near, keywords_in, leaves
from search.query.syntax import parse

Span = tuple[int, int]
_Needle = tuple[str, Keyword]
_Found = tuple[set[Span], list[Span]]
"""Every span in the joined parts, and the closest pair that NEAR matched."""


class Places(NamedTuple):
    """In one part of an article."""

    spans: list[Span]
    pair: list[Span]
    """What the part holds of the closest pair that NEAR matched."""


class Parts:
    """An article's title and bodies. What no query changes is worked out once for all queries."""

    def __init__(self, title: str, *bodies: str) -> None:
        self.texts = (title, *bodies)

    @cached_property
    def folded(self) -> list[str]:
        return [*map(fold, self.texts)]

    @cached_property
    def unfenced(self) -> set[str]:
        return unfenced_readings(*self.folded)

    @cached_property
    def body_start(self) -> int:
        return body_start(*self.texts[:2])

    @cached_property
    def body_end(self) -> int:
        return body_end(*self.texts[:2])


class Finder:
    def __init__(self, expression: Expression) -> None:
        self._alone: list[_Needle] = []
        self._near: list[tuple[list[_Needle], list[_Needle], int]] = []
        for leaf, is_sought in dict.fromkeys(leaves(expression)):
            if is_sought and isinstance(leaf, Near):
                self._near.append((_needles(leaf.left), _needles(leaf.right), leaf.distance))
            elif is_sought:
                literal = (leaf.literal,) if isinstance(leaf, InField) else ()
                self._alone += _needles(keywords_in(leaf) + literal)
        self._is_all_chinese = not self._near and all(is_chinese(each) for each, _ in self._alone)

    def find(self, article: Parts) -> list[Places]:
        """For each of the parts. A keyword beside NEAR counts only where it has a partner."""
        parts = article.texts
        if not (self._alone or self._near):
            return [Places([], []) for _ in parts]
        spans, pair = self._in_text(article) or self._in_forms(article.folded)
        in_order, start, found = sorted(spans), 0, []
        for part in parts:
            found.append(Places(_within(in_order, start, part), _within(pair, start, part)))
            start += len(part) + (len(TITLE_END) if len(found) == 1 else len(FIELD_BREAK))
        return found

    def _in_text(self, article: Parts) -> _Found | None:
        """Most queries are all Chinese, and then the text needs no fences and no way back."""
        if self._is_all_chinese and (texts := article.unfenced):
            return {span for text in texts for span in _spans(self._alone, text)}, []
        return None

    def _in_forms(self, folded: Sequence[str]) -> _Found:
        spans: set[Span] = set()
        pairs: list[list[Span]] = []
        for form in joint_readings(*folded):
            offsets = Offsets(joined(*folded), form)
            spans.update(offsets.span(*each) for each in _spans(self._alone, form))
            for left, right, distance in self._near:
                one, other = _spans(left, form), _spans(right, form)
                for pair in (*_pairs(one, other, distance), *_pairs(other, one, distance)):
                    pairs.append(sorted(offsets.span(*each) for each in pair))
        spans.update(span for pair in pairs for span in pair)
        return spans, min(pairs, key=lambda pair: (pair[1][1] - pair[0][0], pair), default=[])


def _needles(keywords: Sequence[Keyword]) -> list[_Needle]:
    return [(needle, keyword) for keyword in keywords for needle in readings(keyword.text)]


def _spans(needles: list[_Needle], form: str) -> list[Span]:
    title_end = form.index(TITLE_END)
    return sorted(
        (start, start + len(needle))
        for needle, keyword in needles
        for start in places(
            needle, form, title_end * keyword.body_only, title_end if keyword.title_only else None
        )
    )


def _pairs(spans: list[Span], others: list[Span], distance: int) -> Iterator[tuple[Span, Span]]:
    """Each span that has another within the distance, with the nearest of those."""
    furthest = list(accumulate(others, _ending_later))
    for span in spans:
        at = bisect_right(others, span)
        neighbours = furthest[max(at - 1, 0) : at] + others[at : at + 1]
        gaps = [(max(other[0] - span[1], span[0] - other[1]), other) for other in neighbours]
        if gaps and min(gaps)[0] <= distance:
            yield span, min(gaps)[1]


def _ending_later(one: Span, other: Span) -> Span:
    return one if one[1] > other[1] else other


def _within(spans: list[Span], offset: int, part: str) -> list[Span]:
    return [(a - offset, b - offset) for a, b in spans if 0 <= a - offset < len(part)]


SNIPPET_CHARS = 140
_LEAD_CHARS = 30
_FOOTER_IN_REACH = 1_000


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
        parts = Parts(article.title, article.content, reposted_text(article.extra))
        _, in_body, in_reposted = found = self._finder.find(parts)
        title, body, reposted = map(_marked, parts.texts, (each.spans for each in found))
        return MarkedArticle(title, body, reposted, _snippet_of_both(parts, in_body, in_reposted))

    def summary(self, parts: Parts) -> tuple[Marked, Marked]:
        """Only the title and the snippet of that, from the same three parts."""
        in_title, in_body, in_reposted = self._finder.find(parts)
        snippet = _snippet_of_both(parts, in_body, in_reposted)
        return _marked(parts.texts[0], in_title.spans), snippet

    def title(self, title: str) -> Marked:
        return _marked(title, self._finder.find(Parts(title, ""))[0].spans)

    def body(self, body: str) -> Marked:
        return _marked(body, self._finder.find(Parts("", body))[1].spans)

    def snippet(self, body: str) -> Marked:
        """A short stretch of the body around the pair that NEAR matched, or its first keyword."""
        return _snippet(body, self._finder.find(Parts("", body))[1])


def _snippet_of_both(parts: Parts, in_body: Places, in_reposted: Places) -> Marked:
    snippet, reposted = _snippet(*_without_credits(parts, in_body)), parts.texts[2]
    if in_reposted.pair or (in_reposted.spans and not in_body.spans):
        snippet += Marked(" // " if snippet.text else "", []) + _snippet(reposted, in_reposted)
    return snippet


def _without_credits(parts: Parts, found: Places) -> tuple[str, Places]:
    """Nor the footer. They stay if they alone show why the article matched."""
    body, start = parts.texts[1], parts.body_start
    is_short = len(body) - (found.spans[0][0] if found.spans else 0) < _FOOTER_IN_REACH
    text = body[start : parts.body_end if is_short else None]
    kept = Places(_within(found.spans, start, text), _within(found.pair, start, text))
    shows_the_match = len(kept.pair) == len(found.pair) and bool(kept.spans) == bool(found.spans)
    return (text, kept) if text and shows_the_match else (body, found)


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
