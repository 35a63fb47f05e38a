"""An article reduced to what grouping looks at."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article, key_of
from corpus.dates import latest_possible
from corpus.reprints.fingerprints import terms_of
from corpus.text.wording import Wording, shingles_of, wording_of

MIN_LETTERS = 5
SENTENCE_LETTERS = 30

_FIGURE = re.compile(r"\d+")
_OPENING_LETTERS = 25


@dataclass(frozen=True, eq=False)
class Sketch:
    id: str
    outlet: str
    """Source and author: on a social platform, each account is an outlet."""
    seconds: float | None
    title: str
    text: str
    """The body's letters, or the title's too where the body says next to nothing."""
    shingles: NDArray[np.uint32]
    bands: list[int]
    """Terms that likely copies share. A nearly empty article has none, and so has no copies."""
    post: str = ""
    """The text with its punctuation, if it is as short as a post or a headline."""
    clauses: tuple[str, ...] = ()
    title_clauses: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    """The letters of a repost chain's short comments, which are no part of the text."""
    hashtags: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type["Sketch"], tuple[object, ...]]:
        """Without what the rule has cached in it, which is larger than all the rest."""
        return Sketch, _stated_fields(self)

    @cached_property
    def order(self) -> tuple[bool, float, int]:
        """Earliest first and undated last, as the index sorts them."""
        return self.seconds is None, self.seconds or 0, key_of(self.id)

    @property
    def is_headline(self) -> bool:
        """Whether the title is all that the article says."""
        return bool(self.title) and self.text == self.title

    @property
    def is_titled(self) -> bool:
        """Whether it has a title other than its own opening."""
        return not self.text.startswith(self.title)

    @property
    def spelt_title(self) -> str:
        """The title in the usual spelling."""
        return "".join(self.title_clauses)

    @property
    def spelt_post(self) -> str:
        return "".join(self.clauses)

    def __contains__(self, run: str) -> bool:
        return run in self.text or run in self.title

    def share_of(self, runs: set[str]) -> float:
        """How many of these runs of letters occur in the article, from 0 to 1."""
        return sum(run in self for run in runs) / max(len(runs), 1)

    @property
    def heading(self) -> str:
        """The title, or the opening words where there is none."""
        return self.title if len(self.title) > 1 else self.text[:_OPENING_LETTERS]

    @cached_property
    def headline(self) -> set[str]:
        """The heading's letter pairs."""
        return runs_of(self.heading, 2)

    @cached_property
    def subject(self) -> set[str]:
        """The part of the headline that the text bears out."""
        return {pair for pair in self.headline if pair in self.text}

    @cached_property
    def figures(self) -> dict[tuple[str, str], set[str]]:
        """The numbers in the text, by the two letters before them and the one after."""
        figures = defaultdict(set)
        # A number that ends the text is a counter or a page mark rather than a fact.
        for figure in _FIGURE.finditer(self.text):
            start, end = figure.span()
            if end + 2 < len(self.text):
                figures[self.text[max(start - 2, 0) : start], self.text[end]].add(figure[0])
        return dict(figures)

    @cached_property
    def numbers(self) -> set[str]:
        return set().union(*self.figures.values())

    @cached_property
    def title_numbers(self) -> set[str]:
        return set(_FIGURE.findall(self.title))


_stated_fields = attrgetter(*(each.name for each in fields(Sketch)))


def sketch_of(article: Article) -> Sketch:
    return sketches_of([article])[0]


def sketches_of(articles: Sequence[Article]) -> list[Sketch]:
    """Step by step over all of them, which is quicker than one by one."""
    wordings = [*map(wording_of, articles)]
    shingles = [shingles_of(wording.body) for wording in wordings]
    return [*map(_sketch, articles, wordings, shingles)]


def _sketch(article: Article, wording: Wording, shingles: NDArray[np.uint32]) -> Sketch:
    moment = article.published_at
    return Sketch(
        article.id,
        (article.source or "") + (article.author or ""),
        latest_possible(moment, article.date_only).timestamp() if moment else None,
        wording.title,
        wording.text,
        shingles,
        terms_of(wording, shingles) if len(wording.text) >= MIN_LETTERS else [],
        wording.body if wording.is_post else "",
        wording.clauses,
        wording.title_clauses,
        wording.comments,
        wording.hashtags,
    )


def shared_shingles(one: Sketch, other: Sketch) -> int:
    merged = np.concatenate((one.shingles, other.shingles))
    merged.sort()
    return int(np.count_nonzero(merged[1:] == merged[:-1]))


def overlap(one: Sketch, other: Sketch) -> float:
    """The Jaccard index of their shingles: 1 for the same wording, 0 for nothing in common."""
    shared = shared_shingles(one, other)
    return shared / (len(one.shingles) + len(other.shingles) - shared)


def containment(one: Sketch, other: Sketch) -> float:
    """The share of the shorter one's shingles that the longer has."""
    return shared_shingles(one, other) / min(len(one.shingles), len(other.shingles))


def changed_figures(one: Sketch, other: Sketch) -> list[set[str]]:
    """The numbers that differ between the same letters."""
    return [
        one.figures[place] | other.figures[place]
        for place in one.figures.keys() & other.figures.keys()
        if one.figures[place].isdisjoint(other.figures[place])
    ]


def days_apart(one: Sketch, other: Sketch) -> float:
    if one.seconds is None or other.seconds is None:
        return 0
    return abs(one.seconds - other.seconds) / 86_400


def runs_of(text: str, length: int) -> set[str]:
    return {text[start : start + length] for start in range(len(text) - length + 1)}
