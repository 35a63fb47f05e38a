"""Many articles' statements by speaker, each once however often it was reprinted or reworded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import inf
from typing import Generic, NamedTuple, TypeVar

from corpus.names import Kind, Name, completed, full_forms
from corpus.statements.reading import Statement
from corpus.text.folding import fold

Origin = TypeVar("Origin")

# Of their character pairs. A later report may cut much of the first, but add little.
_SHARE_OF_LATER = 0.7
_SHARE_OF_FIRST = 0.2
_NOT_WORDS = re.compile(r"[\W_]+")
_FIGURE = re.compile(r"\d+(?:\.\d+)?|[一二两三四五六七八九十百千]+(?=[人名万亿元年个])")
_DENIED = re.compile("(?:没有|[不没未无非否])(.)")


@dataclass(frozen=True)
class Reported(Generic[Origin]):
    """A statement in one article. `origin` is whatever names that article to the caller."""

    statement: Statement
    at: datetime | None
    origin: Origin


@dataclass(frozen=True)
class Saying(Generic[Origin]):
    """One thing that was said, in the words and at the time of its earliest report."""

    text: str
    at: datetime | None
    origins: list[Origin]
    """Each article that reports it, the earliest first."""


@dataclass(frozen=True)
class Speaker(Generic[Origin]):
    name: str
    kind: Kind
    forms: list[str]
    """Every way in which the articles write the name."""
    sayings: list[Saying[Origin]]
    """In order of time, the undated last."""


def by_speaker(reports: Iterable[Reported[Origin]]) -> list[Speaker[Origin]]:
    """Those whom the most articles cite come first."""
    in_order = sorted(reports, key=lambda each: each.at.timestamp() if each.at else inf)
    names = completed([(each.statement.speaker, each.statement.after_speaker) for each in in_order])
    in_order = [
        replace(each, statement=replace(each.statement, speaker=name))
        for each, name in zip(in_order, names, strict=True)
    ]
    full = full_forms((each.statement.speaker, each.statement.kind) for each in in_order)
    cited: defaultdict[Name, list[Reported[Origin]]] = defaultdict(list)
    for report in in_order:
        cited[full[report.statement.speaker]].append(report)
    return [
        Speaker(*name, list(dict.fromkeys(e.statement.speaker for e in own)), _sayings(own))
        for name, own in sorted(cited.items(), key=lambda each: -len({e.origin for e in each[1]}))
    ]


class _Wording(NamedTuple):
    pairs: set[str]
    figures: set[str]
    denied: set[str]
    """The characters that follow a negation."""


def _wording(text: str) -> _Wording:
    folded = fold(text)
    letters = _NOT_WORDS.sub("", folded)
    pairs = {letters[at : at + 2] for at in range(max(len(letters) - 1, 1))}
    return _Wording(pairs, set(_FIGURE.findall(folded)), set(_DENIED.findall(letters)))


def _sayings(reports: Sequence[Reported[Origin]]) -> list[Saying[Origin]]:
    """A report is compared with first wordings only, so that small changes cannot add up."""
    firsts: list[_Wording] = []
    groups: list[list[Reported[Origin]]] = []
    holders: defaultdict[str, list[int]] = defaultdict(list)
    place_of: dict[str, int] = {}
    for report in reports:
        text = report.statement.text
        if text not in place_of:
            wording = _wording(text)
            shared = Counter(place for pair in wording.pairs for place in holders[pair])
            enough = _SHARE_OF_LATER * len(wording.pairs)
            near = sorted((at for at in shared if shared[at] >= enough), key=lambda at: -shared[at])
            place_of[text] = next((at for at in near if _repeats(wording, firsts[at])), len(firsts))
            if place_of[text] == len(firsts):
                for pair in wording.pairs:
                    holders[pair].append(len(firsts))
                firsts.append(wording)
                groups.append([])
        groups[place_of[text]].append(report)
    return [
        Saying(group[0].statement.text, group[0].at, list(dict.fromkeys(e.origin for e in group)))
        for group in groups
    ]


def _repeats(later: _Wording, first: _Wording) -> bool:
    """A new figure, or a negation that comes or goes, makes it another statement."""
    return (
        len(later.pairs & first.pairs) >= _SHARE_OF_FIRST * len(first.pairs)
        and later.figures <= first.figures
        and not _denies(later, first)
        and not _denies(first, later)
    )


def _denies(one: _Wording, other: _Wording) -> bool:
    """Whether only `one` has a negation before a character that both have."""
    characters = {character for pair in other.pairs for character in pair}
    return bool((one.denied - other.denied) & characters)
