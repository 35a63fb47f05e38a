"""Marking keywords in the original text, whose offsets folding leaves as they are."""

import re
from dataclasses import dataclass

from markupsafe import Markup, escape

from corpus.folding import fold
from corpus.matching import occurrence_pattern
from search.query.syntax import Expression, Keyword, parse, sought_keywords

SNIPPET_CHARS = 140
_LEAD_CHARS = 30


@dataclass(frozen=True, slots=True)
class Marked:
    text: str
    marks: list[tuple[int, int]]

    def html(self) -> Markup:
        """The text, escaped, with `<mark>` around each keyword."""
        pieces, done = [], 0
        for start, end in self.marks:
            pieces.append(
                f"{escape(self.text[done:start])}<mark>{escape(self.text[start:end])}</mark>"
            )
            done = end
        return Markup("".join(pieces) + str(escape(self.text[done:])))


class Highlighter:
    def __init__(self, query: str | Expression) -> None:
        keywords = list(sought_keywords(parse(query) if isinstance(query, str) else query))
        self._in_title = _pattern(keywords)
        self._in_body = _pattern([keyword for keyword in keywords if not keyword.title_only])

    def title(self, title: str) -> Marked:
        return _marked(title, self._in_title)

    def body(self, body: str) -> Marked:
        return _marked(body, self._in_body)

    def snippet(self, body: str) -> Marked:
        """A short stretch of the body around its first keyword."""
        folded = fold(body)
        first = self._in_body.search(folded)
        start, end = 0, SNIPPET_CHARS
        if first and first.end() > end:
            start = max(0, min(first.start() - _LEAD_CHARS, len(body) - SNIPPET_CHARS))
            end = max(start + SNIPPET_CHARS, first.end())
        opening, closing = "…" if start else "", "…" if end < len(body) else ""
        shift = len(opening) - start
        # One character more lets a Latin word at the cut show whether it goes on.
        found = self._in_body.finditer(folded, start, end + 1) if first else ()
        marks = [(m.start() + shift, m.end() + shift) for m in found if m.end() <= end]
        return Marked(opening + body[start:end] + closing, marks)


def _pattern(keywords: list[Keyword]) -> re.Pattern[str]:
    longest_first = sorted({keyword.text for keyword in keywords}, key=lambda k: (-len(k), k))
    return re.compile("|".join(map(occurrence_pattern, longest_first)) or r"\A(?!)")


def _marked(text: str, pattern: re.Pattern[str]) -> Marked:
    return Marked(text, [match.span() for match in pattern.finditer(fold(text))])
