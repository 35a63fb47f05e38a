"""The label of each character, and the best run of labels through many clauses at once."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

Kind = Literal["person", "organisation", "place"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# Label 0 is outside any name. Each kind then has four: first, inner, last and only character.
OUTSIDE = 0
_FIRST, _INNER, _LAST, _ONLY = range(4)
LABELS = 1 + 4 * len(KINDS)
_PARTS = np.array([-1, *[_FIRST, _INNER, _LAST, _ONLY] * len(KINDS)])
_KIND_OF = (np.arange(LABELS) - 1) // 4
_CONTINUES, _UNFINISHED = np.isin(_PARTS, (_INNER, _LAST)), np.isin(_PARTS, (_FIRST, _INNER))
MAY_FOLLOW = np.where(
    _UNFINISHED[:, None], _CONTINUES & (_KIND_OF[:, None] == _KIND_OF), ~_CONTINUES
)
"""Whether the column's label may come after the row's."""

_CLAUSE = re.compile(r"[^,。;!?\n]+")

Scores = NDArray[np.float32]


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


def labels_of(spans: list[Span], length: int) -> NDArray[np.intp]:
    labels = np.full(length, OUTSIDE, dtype=np.intp)
    for start, end, kind in spans:
        parts = [_FIRST, *[_INNER] * (end - start - 2), _LAST] if end - start > 1 else [_ONLY]
        labels[start:end] = 1 + 4 * KINDS.index(kind) + np.array(parts)
    return labels


def spans_of(labels: NDArray[np.intp]) -> list[Span]:
    named = labels != OUTSIDE
    starts = (named & ~_CONTINUES[labels]).nonzero()[0]
    ends = (named & ~_UNFINISHED[labels]).nonzero()[0] + 1
    kinds = (KINDS[kind] for kind in _KIND_OF[labels[starts]].tolist())
    return list(map(Span, starts.tolist(), ends.tolist(), kinds))


@dataclass(frozen=True)
class Chains:
    """The clauses of a text side by side, so that one NumPy call takes a step in all of them."""

    steps: list[NDArray[np.intp]]
    """Where every clause has its first character, its second, and so on; the longest first."""

    @classmethod
    def of(cls, folded: str) -> Self:
        spans = np.array([each.span() for each in _CLAUSE.finditer(folded)], dtype=np.intp)
        starts, ends = spans.reshape(-1, 2).T
        order = np.argsort(starts - ends)
        starts, lengths = starts[order], (ends - starts)[order]
        reaching = np.searchsorted(-lengths, -np.arange(lengths.max(initial=0)))
        return cls([starts[:clauses] + step for step, clauses in enumerate(reaching)])

    def best_labels(self, scores: Scores, transitions: Scores) -> NDArray[np.intp]:
        """Viterbi's algorithm. `scores` has a row a character; clauses begin and end outside."""
        moves = np.where(MAY_FOLLOW, transitions, -np.inf)
        best: list[Scores] = []
        for places in self.steps:
            if best:
                arriving = (best[-1][:, None, : len(places)] + moves[:, :, None]).max(axis=0)
            else:
                arriving = moves[OUTSIDE, :, None]
            best.append(np.add(arriving, scores[places].T, order="C"))
        labels = np.full(len(scores) + 1, OUTSIDE, dtype=np.intp)
        for places, reached in zip(self.steps[::-1], best[::-1], strict=True):
            labels[places] = (reached + moves[:, labels[places + 1]]).argmax(axis=0)
        return labels[:-1]
