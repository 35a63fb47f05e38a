"""Where a subject's names occur: exactly where a keyword search for one of them would match."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from corpus.article import Article
from corpus.mentions.values import PARTS, Names, Part
from corpus.text.folding import fold, fold_typed
from corpus.text.matching import (
    FIELD_BREAK,
    TITLE_END,
    Offsets,
    joined,
    joint_readings,
    places,
    readings,
)
from corpus.text.reposts import reposted_text
from corpus.text.showing import body_end

Key = TypeVar("Key")
Span = tuple[int, int]


class Occurrences(NamedTuple):
    """Spans of `Text.folded`, in order. Names that overlap make one span."""

    counted: list[Span]
    excluded: list[Span]


class Text:
    """An article's parts, folded and joined. Make one for an article, whatever the subjects."""

    def __init__(self, article: Article) -> None:
        self.written = (article.title, article.content, reposted_text(article.extra))
        self._parts = [fold(part) for part in self.written]
        self.folded = joined(*self._parts)
        self.title_end = len(article.title)
        self.body_start = self.title_end + len(TITLE_END)
        self._starts = (0, self.body_start, self.body_start + len(article.content + FIELD_BREAK))

    @cached_property
    def forms(self) -> list[str]:
        return joint_readings(*self._parts)

    @cached_property
    def footer(self) -> range:
        """The places in `folded` of what the site put below the body, such as other headlines."""
        title, content, _ = self.written
        return range(self.body_start + body_end(title, content), self.body_start + len(content))

    def occurrences(self, names: Names) -> Occurrences:
        needles, phrases = _needles_and_phrases(names)
        named = self._spans(needles)
        ruled_out = self._spans(phrases) if named else []
        starts = [start for start, _ in ruled_out]
        furthest = [0, *accumulate((end for _, end in ruled_out), max)]
        counted: list[Span] = []
        excluded: list[Span] = []
        for start, end in named:
            spans = excluded if end <= furthest[bisect_right(starts, start)] else counted
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return Occurrences(counted, excluded)

    def part_at(self, place: int) -> tuple[Part, int, int]:
        """The part that holds a place in `folded`, with its start and end there."""
        at = bisect_right(self._starts, place) - 1
        return PARTS[at], self._starts[at], self._starts[at] + len(self.written[at])

    def as_written(self, start: int, end: int) -> str:
        part, first, _ = self.part_at(start)
        return self.written[PARTS.index(part)][start - first : end - first]

    @cached_property
    def _offsets(self) -> list[Offsets]:
        return [Offsets(self.folded, form) for form in self.forms]

    def _spans(self, needles: Iterable[str]) -> list[Span]:
        return sorted(
            {
                offsets.span(start, start + len(needle))
                for form, offsets in zip(self.forms, self._offsets, strict=True)
                for needle in needles
                for start in places(needle, form)
            }
        )


class Finder(Generic[Key]):
    """Tells which of many subjects a text names, even if only inside an excluded phrase."""

    def __init__(self, subjects: Mapping[Key, Names]) -> None:
        self._keys = list(subjects)
        # A name is looked for only in texts that hold one chosen character of it.
        self._by_character: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for at, names in enumerate(subjects.values()):
            for needle in _needles_and_phrases(names)[0]:
                self._by_character[max(needle)].append((needle, at))

    def named_in(self, text: Text) -> list[Key]:
        """In the order in which the subjects were given."""
        if not self._keys:
            return []
        found = {
            at
            for form in text.forms
            for character in self._by_character.keys() & form
            for needle, at in self._by_character[character]
            if needle in form
        }
        return [self._keys[at] for at in sorted(found)]


@lru_cache(maxsize=1024)
def _needles_and_phrases(names: Names) -> tuple[frozenset[str], frozenset[str]]:
    spellings = [each for each in (names.name, *names.aliases) if _needles([each])]
    needles = _needles(spellings)
    phrases = []
    for phrase in names.excluded:
        forms = _needles([phrase])
        if any(needle in form for needle in needles for form in forms):
            phrases.append(phrase)
        elif forms:
            # 拉里贾尼 rules out the 阿里 of 阿里·拉里贾尼.
            for joint in ("", "·", " "):
                phrases += [name + joint + phrase for name in spellings]
                phrases += [phrase + joint + name for name in spellings]
    return needles, _needles(phrases)


def _needles(keywords: Iterable[str]) -> frozenset[str]:
    return frozenset(form for each in keywords for form in readings(fold_typed(each)) if form)
