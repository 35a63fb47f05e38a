"""Where a query's keywords stand in an article, found as the engine finds them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from corpus.folding import fold
from corpus.matching import (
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
from search.query.expressions import Expression, InField, Keyword, Near, keywords_in, leaves

Span = tuple[int, int]
_Needle = tuple[str, Keyword]
_Found = tuple[set[Span], list[Span]]
"""Every span in the joined parts, and the closest pair that NEAR matched."""


@dataclass(frozen=True, slots=True)
class Places:
    """In one part of an article."""

    spans: list[Span]
    pair: list[Span]
    """What the part holds of the closest pair that NEAR matched."""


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

    def find(self, title: str, *bodies: str) -> list[Places]:
        """For each of the parts. A keyword beside NEAR counts only where it has a partner."""
        parts = (title, *bodies)
        if not (self._alone or self._near):
            return [Places([], []) for _ in parts]
        folded = list(map(fold, parts))
        spans, pair = self._in_text(folded) or self._in_forms(folded)
        in_order, start, found = sorted(spans), 0, []
        for part in parts:
            found.append(Places(_within(in_order, start, part), _within(pair, start, part)))
            start += len(part) + (len(TITLE_END) if len(found) == 1 else len(FIELD_BREAK))
        return found

    def _in_text(self, folded: Sequence[str]) -> _Found | None:
        """Most queries are all Chinese, and then the text needs no fences and no way back."""
        if self._is_all_chinese and (texts := unfenced_readings(*folded)):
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
