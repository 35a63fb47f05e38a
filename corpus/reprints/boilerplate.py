"""Articles whose common text is a footer or a disclaimer, and not their news."""

from corpus.fingerprints import TELLING_TITLE_LETTERS
from corpus.sketch import Sketch, runs_of

UNRELATED_SHARE = 0.25
"""A text that has less of a headline's letter pairs is about something else."""


def share_only_boilerplate(one: Sketch, other: Sketch) -> bool:
    """Neither headline has to do with the other article, or with its own text."""
    if max(one.share_of(other.headline), other.share_of(one.headline)) < UNRELATED_SHARE:
        return True
    return is_off_topic(one) and is_off_topic(other) and titles_disagree(one, other)


def is_off_topic(sketch: Sketch) -> bool:
    """Its text says next to nothing of what its title does."""
    return len(sketch.subject) < UNRELATED_SHARE * len(sketch.headline)


def titles_disagree(one: Sketch, other: Sketch) -> bool:
    """Both are long enough to tell, and they differ in more than their ends."""
    shorter, longer = sorted((one.spelt_title, other.spelt_title), key=len)
    runs = runs_of(shorter, round(0.8 * len(shorter)))
    return len(shorter) >= TELLING_TITLE_LETTERS and not any(run in longer for run in runs)
