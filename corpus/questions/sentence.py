"""A question, from which each rule takes the words that it understands."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from typing import Literal, TypeVar

from corpus.text.folding import fold
from corpus.text.words import Segmenter

View = Literal["results", "origin", "review", "statements", "topics"]
Parameters = Mapping[str, str | list[str]]
Span = tuple[int, int]
Meaning = TypeVar("Meaning")

_TAKEN = "\0"
_LONGEST_PHRASE = 30
_LATIN_WORD = re.compile(r"[a-z0-9]+(?:[.&·'-][a-z0-9]+)*(?:\+\+|%)?")


@dataclass(frozen=True)
class Part:
    """Some words of a question, as they were typed, and what they ask for."""

    start: int
    words: str
    search: Parameters = field(default_factory=dict)
    view: View | None = None


class Sentence:
    """A phrase counts only from the edge of one word to that of another: 日本月饼 has no 本月."""

    def __init__(self, typed: str, segmenter: Segmenter) -> None:
        self.typed = typed
        self.rest = fold(typed)
        """Folded, with what has been taken blanked out."""
        self.edges = {0, *accumulate(map(len, segmenter.known_pieces(self.rest)))}
        for word in _LATIN_WORD.finditer(self.rest):
            self.join(*word.span())

    def join(self, start: int, end: int) -> None:
        """Make one word of it."""
        self.edges = self.edges - set(range(start, end)) | {start, end}

    def phrases(
        self, meaning_of: Callable[[str], Meaning | None]
    ) -> Iterator[tuple[Span, Meaning]]:
        """Those that have a meaning, from the left, each as long as it can be."""
        return self._longest(lambda start, end: meaning_of(self.rest[start:end]))

    def matches(self, phrases: str) -> list[Span]:
        """Of a verbose pattern, which may look behind."""
        pattern = re.compile(phrases, re.VERBOSE)
        return [span for span, _ in self._longest(partial(pattern.fullmatch, self.rest))]

    def take(self, span: Span, search: Parameters | None = None, view: View | None = None) -> Part:
        start, end = span
        self.rest = self.rest[:start] + _TAKEN * (end - start) + self.rest[end:]
        self.edges |= {start, end}
        return Part(start, self.typed[start:end], search or {}, view)

    def words(self) -> list[Span]:
        """All of them, taken or not, with the signs between them."""
        return list(pairwise(sorted(self.edges)))

    def _longest(
        self, meaning_at: Callable[[int, int], Meaning | None]
    ) -> Iterator[tuple[Span, Meaning]]:
        edges, done = sorted(self.edges), 0
        for start in edges:
            ends = [end for end in edges if done <= start < end <= start + _LONGEST_PHRASE]
            for end in reversed(ends):
                if _TAKEN not in self.rest[start:end] and (meaning := meaning_at(start, end)):
                    yield (start, end), meaning
                    done = end
                    break
