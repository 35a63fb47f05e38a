"""Teaching a classifier a team's own labels, and telling whether that helped."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpus.article import Article
from corpus.tone.features import opening_of
from corpus.tone.fitting import Example, fitted
from corpus.tone.model import Classifier
from corpus.tone.scoring import (
    FOLDS,
    Scores,
    families_of,
    folds_of,
    guesses_of,
    held_out,
    scores_of,
)

MIN_EXAMPLES = 2 * FOLDS
_COST = 0.5
_ONE_PROBE_IN = 4
# With fewer, a few corrections upset other guesses. With more, a team's labels teach little.
_EXAMPLES_FOR_A_MISTAKE = 8


@dataclass(frozen=True)
class Adapted:
    classifier: Classifier
    examples: int
    before: Scores
    after: Scores
    """Cross-validated: each example is guessed by a classifier that saw no copy of it."""
    probes: int
    changed: int
    """Of the `probes`: unlabelled articles that took no part in the fitting."""


def adapted(
    start: Classifier, examples: Sequence[Example], unlabelled: Sequence[Article]
) -> Adapted:
    """Corrections are all mistakes, so alone they would teach that the model is always wrong.

    Unlabelled articles therefore anchor the fit, as many as make the mistakes a small share.
    """
    families = families_of([*(example.article for example in examples), *unlabelled])
    own, others = families[: len(examples)], families[len(examples) :]
    labelled = set(own)
    by_family = dict(zip(others, unlabelled, strict=True))
    anchors = [article for family, article in by_family.items() if family not in labelled]
    probes = [opening_of(article) for article in anchors[::_ONE_PROBE_IN]]
    del anchors[::_ONE_PROBE_IN]

    def fit(some: Sequence[Example]) -> Classifier:
        mistakes = sum(start.guess(opening_of(article)) != tone for article, tone in some)
        lacking = max(_EXAMPLES_FOR_A_MISTAKE * mistakes - len(some), 0)
        return fitted(start, some, _COST, anchors=anchors[:lacking])

    result = fit(examples)
    labels = [example.tone for example in examples]
    return Adapted(
        result,
        len(examples),
        before=scores_of(labels, guesses_of([start] * len(examples), examples)),
        after=scores_of(labels, guesses_of(held_out(examples, folds_of(own), fit), examples)),
        probes=len(probes),
        changed=sum(result.guess(probe) != start.guess(probe) for probe in probes),
    )
