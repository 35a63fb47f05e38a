"""Teaching the model a team's corrections, and telling whether that helped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpus.article import Article
from corpus.mentions.finding import Text
from corpus.mentions.fitting import fitted, target_of
from corpus.mentions.linear import SCORES, Features, Linear, chances_of, together
from corpus.mentions.model import MentionModel, adjustable_features, packed, verdict_of
from corpus.mentions.reading import Numbers, reading_of
from corpus.mentions.values import Names, Risk, Role
from corpus.tone import Tone
from corpus.tone.fitting import FOLDS, families_of, folds_of

MIN_CORRECTIONS = 2 * FOLDS
_COST = 4.0
_MOST_KEYS = 20_000
_ONE_PROBE_IN = 4
_ANCHORS_FOR_A_CORRECTION = 8
_MOST_CHANGED = 0.1


class Correction(NamedTuple):
    """What a person set. The rest is None."""

    article: Article
    names: Names
    role: Role | None = None
    tone: Tone | None = None
    risk: Risk | None = None


@dataclass(frozen=True)
class Adapted:
    adjustment: bytes
    """For `MentionModel.adjusted`. Under a megabyte, and it holds no text."""
    corrections: int
    """Those that could teach: something is set, and a name still counts in the article."""
    right_before: int
    right_after: int
    """Cross-validated: each correction is judged by a model that saw no copy of its article."""
    probes: int
    changed: int
    """Of the `probes`: uncorrected mentions that took no part in the fitting."""

    @property
    def helped(self) -> bool:
        return (
            self.corrections >= MIN_CORRECTIONS
            and self.right_after > self.right_before
            and self.changed <= _MOST_CHANGED * self.probes
        )


class _Row(NamedTuple):
    source: Correction
    features: Features
    scores: Numbers

    def scores_with(self, adjustment: Linear) -> Numbers:
        return self.scores + adjustment.scores(self.features)

    def is_right(self, scores: Numbers) -> bool:
        pairs = zip(self.source[2:], verdict_of(scores), strict=True)
        return all(label in (None, guess) for label, guess in pairs)


def adapted(
    model: MentionModel,
    corrections: Sequence[Correction],
    uncorrected: Sequence[tuple[Article, Names]],
) -> Adapted:
    """Corrections are all mistakes, so alone they would teach that the model is always wrong.

    Uncorrected mentions therefore anchor the fit. An earlier adjustment plays no part.
    """
    model = model.adjusted(None)
    taught = _rows(model, [each for each in corrections if any(each[2:])])
    others = _rows(model, [Correction(*pair) for pair in uncorrected])
    families = families_of([row.source.article for row in (*taught, *others)])
    own = families[: len(taught)]
    corrected = set(own)
    pairs = zip(others, families[len(taught) :], strict=True)
    anchors = [row for row, family in pairs if family not in corrected]
    probes = anchors[::_ONE_PROBE_IN]
    del anchors[::_ONE_PROBE_IN]

    folds = folds_of(own)
    without = {
        fold: _fit([row for row, at in zip(taught, folds, strict=True) if at != fold], anchors)
        for fold in set(folds)
    }
    result = _fit(taught, anchors)
    return Adapted(
        packed(vars(result)),
        len(taught),
        right_before=sum(row.is_right(row.scores) for row in taught),
        right_after=sum(
            row.is_right(row.scores_with(without[fold]))
            for row, fold in zip(taught, folds, strict=True)
        ),
        probes=len(probes),
        changed=sum(verdict_of(r.scores) != verdict_of(r.scores_with(result)) for r in probes),
    )


def _rows(model: MentionModel, sources: Sequence[Correction]) -> list[_Row]:
    rows = []
    for each in sources:
        text = Text(each.article)
        if counted := text.occurrences(each.names).counted:
            reading = reading_of(text, counted)
            features = adjustable_features(reading, each.names)
            rows.append(_Row(each, features, model.scores(reading, each.names)))
    return rows


def _fit(taught: Sequence[_Row], anchors: Sequence[_Row]) -> Linear:
    if not taught:
        return Linear(np.zeros(0, dtype=np.uint32), np.zeros((0, SCORES), dtype=np.float32))
    anchors = anchors[: _ANCHORS_FOR_A_CORRECTION * len(taught)]
    rows = [*taught, *anchors]
    targets = [target_of(*row.source[2:]) for row in taught]
    targets += [chances_of(row.scores) for row in anchors]
    keys = np.unique(together(*(row.features for row in taught)).keys)
    start = np.array([row.scores for row in rows])
    result = fitted([row.features for row in rows], np.array(targets), keys, _COST, start, steps=20)
    return result.strongest(_MOST_KEYS)
