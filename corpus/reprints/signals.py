"""What the model sees of two articles: how much they share, and where and what each has of its own.

Overlap alone cannot tell: yesterday's bulletin shares more text with today's than a trimmed
reprint does with its original.
"""

import re
from math import log, log1p
from typing import NamedTuple

import numpy as np
import rjieba
from numpy.typing import NDArray

from corpus.reprints.sketch import Sketch, changed_figures, days_apart, shared_shingles
from corpus.reprints.updates import new_outcomes
from corpus.text.wording import SHINGLE_LETTERS, hashes_of_runs

_LEAD_LETTERS = 100
_PASSAGE = re.compile(rb"\x01{15,}")
_FIGURE = re.compile(r"\d+")


class Signals(NamedTuple):
    """Counts are logarithms, and shares run from 0 to 1. What is `new` is the later article's."""

    shared_text: float
    shared_phrases: float
    own_share_of_shorter: float
    own_share_of_longer: float
    later_length: float
    new_letters: float
    new_passages: float
    new_share_of_opening: float
    new_before_shared: float
    new_after_shared: float
    dropped_characters: float
    new_outcomes: float
    new_headline_characters: float
    new_headline_of_same_outlet: float
    new_headline_words: float
    headline_missing_from_lead: float
    headline_on_new_passage: float
    headline_on_dropped_passage: float
    most_own_headline: float
    least_own_headline: float
    changed_figures: float
    changed_figures_days_later: float
    new_figures_in_lead: float
    new_figures_in_title: float
    days_apart: float
    own_text_days_later: float
    same_outlet: float


def signals_of(earlier: Sketch, later: Sketch) -> Signals:
    new, dropped = _Own(later, earlier), _Own(earlier, later)
    shared, days = shared_shingles(earlier, later), days_apart(earlier, later)
    few, many = sorted((len(earlier.shingles), len(later.shingles)))
    changed = log1p(len(changed_figures(earlier, later)))
    same_outlet = bool(later.outlet) and later.outlet == earlier.outlet
    lead = earlier.title + earlier.text[:_LEAD_LETTERS]
    return Signals(
        shared_text=log(min(max(shared, 10), 600)),
        shared_phrases=shared_phrases(earlier, later),
        own_share_of_shorter=1 - shared / few,
        own_share_of_longer=1 - shared / many,
        later_length=log1p(min(len(later.text), 400)),
        new_letters=log1p(new.marks.count(1)),
        new_passages=log1p(len(new.passages)),
        new_share_of_opening=_mean(new.marks[: 2 * _LEAD_LETTERS]),
        new_before_shared=log1p(len(new.marks) - len(new.marks.lstrip(b"\1"))),
        new_after_shared=log1p(len(new.marks) - len(new.marks.rstrip(b"\1"))),
        dropped_characters=log1p(len(dropped.characters)),
        new_outcomes=log1p(len(new_outcomes(earlier, later))),
        new_headline_characters=new.in_headline,
        new_headline_of_same_outlet=new.in_headline * same_outlet,
        new_headline_words=log1p(
            len({word for word in rjieba.cut(later.heading) if word[1:] and word not in earlier})
        ),
        headline_missing_from_lead=_mean(bytes(pair not in lead for pair in later.headline)),
        headline_on_new_passage=new.headline_on_a_passage,
        headline_on_dropped_passage=dropped.headline_on_a_passage,
        most_own_headline=max(new.in_headline, dropped.in_headline),
        least_own_headline=min(new.in_headline, dropped.in_headline),
        changed_figures=changed,
        changed_figures_days_later=changed * min(days, 2),
        new_figures_in_lead=log1p(
            len(set(_FIGURE.findall(later.text, 0, _LEAD_LETTERS)) - earlier.numbers)
        ),
        new_figures_in_title=log1p(sum(each not in earlier for each in later.title_numbers)),
        days_apart=log1p(min(days, 30)),
        own_text_days_later=log1p(min(days, 30)) * (1 - shared / few),
        same_outlet=same_outlet,
    )


def shared_phrases(one: Sketch, other: Sketch) -> float:
    """The share of the shorter text's runs of three letters that the longer has."""
    few, many = sorted((hashes_of_runs(each.text, 3) for each in (one, other)), key=len)
    return float(_are_among(few, many).mean())


class _Own:
    """What an article has that the other lacks."""

    def __init__(self, sketch: Sketch, other: Sketch) -> None:
        runs, known = (
            hashes_of_runs(text, SHINGLE_LETTERS)
            for text in (sketch.text, other.title + other.text)
        )
        covered = np.convolve(_are_among(runs, known), np.ones(SHINGLE_LETTERS, bool))
        self.marks = np.logical_not(covered).tobytes()
        """1 for each letter of the text that is in no shared run."""
        self.passages = [sketch.text[slice(*each.span())] for each in _PASSAGE.finditer(self.marks)]
        self.characters = set(sketch.text).difference(other.title, other.text)
        self.in_headline = log1p(len(self.characters.intersection(sketch.heading)))
        self.headline_on_a_passage = max(
            (_mean(bytes(pair in each for pair in sketch.headline)) for each in self.passages),
            default=0,
        )


def _are_among(hashes: NDArray[np.uint32], others: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Like `np.isin`, at a fraction of its cost on arrays as short as a text."""
    ordered = np.sort(others)
    return np.equal(ordered.take(ordered.searchsorted(hashes), mode="clip"), hashes)


def _mean(marks: bytes) -> float:
    return marks.count(1) / max(len(marks), 1)
