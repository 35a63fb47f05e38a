"""The score for news that is not plainly a reprint or plainly other news.

`benchmarks/reprints.py` fits the weights and prints them.
"""

import re
from math import log, log1p
from operator import mul
from typing import NamedTuple

from corpus.sketch import Sketch, days_apart, runs_of, shared_shingles

LEAD_LETTERS = 80

_NEW_RUNS = re.compile(rb"\x01{24,}")


class Signals(NamedTuple):
    shared_text: float
    same_lead: float
    other_subject: float
    changed_figures: float
    changed_title_figure: float
    new_figures: float
    days_apart: float
    same_outlet: float
    new_subject: float = 0
    growth: float = 0


WEIGHTS = Signals(
    shared_text=2.6,
    same_lead=3.59,
    other_subject=-1.87,
    changed_figures=-2.34,
    changed_title_figure=-4.23,
    new_figures=-4.5,
    days_apart=-1.22,
    same_outlet=-1.2,
    new_subject=-5.62,
    growth=3.57,
)
THRESHOLD = 11.88


def outweighs_doubt(earlier: Sketch, later: Sketch) -> bool:
    return bool(sum(map(mul, WEIGHTS, signals_of(earlier, later))) > THRESHOLD)


def signals_of(earlier: Sketch, later: Sketch) -> Signals:
    changed = changed_figures(earlier, later)
    added = _new_passages(earlier, later)
    title_numbers = earlier.title_numbers | later.title_numbers
    return Signals(
        shared_text=log(min(max(shared_shingles(earlier, later), 100), 600)),
        same_lead=earlier.share_of(runs_of(later.text[:LEAD_LETTERS], 3)),
        other_subject=other_subject(earlier, later),
        changed_figures=log1p(len(changed)),
        changed_title_figure=any(figures & title_numbers for figures in changed),
        new_figures=len(later.numbers - earlier.numbers) / (len(later.numbers) + 3),
        days_apart=log1p(min(days_apart(earlier, later), 30)),
        same_outlet=bool(later.outlet) and later.outlet == earlier.outlet,
        new_subject=sum(pair in added for pair in later.headline) / max(len(later.headline), 1),
        growth=max(log1p(len(later.text)) - log1p(len(earlier.text)), 0),
    )


def other_subject(one: Sketch, other: Sketch) -> float:
    return unreported_share(one, other) + unreported_share(other, one)


def unreported_share(one: Sketch, other: Sketch) -> float:
    """How much of one's subject the other article lacks, damped where it is a word or two."""
    return sum(pair not in other for pair in one.subject) / (len(one.subject) + 2)


def changed_figures(one: Sketch, other: Sketch) -> list[set[str]]:
    return [
        one.figures[place] | other.figures[place]
        for place in one.figures.keys() & other.figures.keys()
        if one.figures[place].isdisjoint(other.figures[place])
    ]


def _new_passages(earlier: Sketch, later: Sketch) -> str:
    """The later text's stretches of 20 letters or more that share no run of 5 with the earlier."""
    known, text = runs_of(f"{earlier.title} {earlier.text}", 5), later.text
    is_new = bytes(text[start : start + 5] not in known for start in range(len(text)))
    # The first 4 letters of such runs still belong to the last known one: 24 runs, 20 new letters.
    return " ".join(text[runs.start() + 4 : runs.end()] for runs in _NEW_RUNS.finditer(is_new))
