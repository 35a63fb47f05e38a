"""The parts of a document, as both the Word file and the HTML page lay them out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal
from urllib.parse import quote

from corpus.tone import Tone

TONE_COLOURS: dict[Tone, str] = {"negative": "#c0392b", "neutral": "#aab4bd", "positive": "#2e7d5b"}

# XML has no place for most of these, and the others would turn the text around them backwards.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_ON_THE_WEB = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_MOST_GRID_LINES = 5

Style = Literal["heading", "body", "item", "facts", "quote", "note", "small", "closing"]


@dataclass(frozen=True)
class Run:
    """Make one with `run`."""

    text: str
    link: str | None


Line = Sequence[Run]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def run(text: str, link: str | None = None) -> Run:
    """Whatever they hold, the text stays text and the link leads only to the web."""
    if link and _ON_THE_WEB.match(link):
        return Run(printable(text), quote(link, "%/:?#=&@+,;!$'()*", errors="replace"))
    return Run(printable(text), None)


def text_of(line: Line) -> str:
    return "".join(each.text for each in line)


@dataclass(frozen=True)
class Paragraph:
    style: Style
    line: Line


@dataclass(frozen=True)
class Entry:
    """An item of a list, which stays on one page."""

    paragraphs: Sequence[Paragraph]


@dataclass(frozen=True)
class Table:
    """A column of names, and columns of figures."""

    head: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    values: Sequence[int]
    figures: Line
    """Each value in words, with its link."""


@dataclass(frozen=True)
class Chart:
    """Stacked columns."""

    description: str
    labels: Sequence[str]
    series: Sequence[Series]

    @property
    def label_step(self) -> int:
        """Every so many columns have room for their label."""
        room = 84 // (max(map(len, self.labels)) + 4)
        return -(-len(self.labels) // room)

    @property
    def ticks(self) -> range:
        """Round numbers from 0 to the top of the tallest column, or just over it."""
        tallest = max([1, *map(sum, zip(*(each.values for each in self.series), strict=True))])
        steps = (first * 10**power for power in count() for first in (1, 2, 5))
        step = next(each for each in steps if each * _MOST_GRID_LINES >= tallest)
        return range(0, tallest + step, step)


Block = Paragraph | Entry | Table | Chart


@dataclass(frozen=True)
class Outline:
    language: str
    masthead: str
    subject: str
    dateline: str
    blocks: Sequence[Block]
    imprint: str = ""
    """Who issues it, and its number."""

    @property
    def title(self) -> str:
        return f"{self.masthead} {self.subject}"
