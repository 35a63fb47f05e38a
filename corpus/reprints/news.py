"""The plain cases among longer articles.

Overlap alone cannot tell: yesterday's bulletin shares more text with today's than a trimmed
reprint does with its original.
"""

from corpus.fingerprints import TELLING_TITLE_LETTERS
from corpus.reprints.boilerplate import UNRELATED_SHARE, share_only_boilerplate, titles_disagree
from corpus.reprints.forms import fill_in_one_form
from corpus.reprints.updates import is_update
from corpus.reprints.weighing import changed_figures, other_subject, unreported_share
from corpus.sketch import Sketch, containment, days_apart, overlap, runs_of
from corpus.wording import SHORT_LETTERS

MIN_OVERLAP = 0.3
NEAR_VERBATIM_OVERLAP = 0.6
FOLLOW_UP_SHARE = 0.5
DIGEST_LENGTH_RATIO = 1.8
CUT_OFF_SHARE = 0.7

_CUT_OFF_LENGTH_RATIO = 1.5
_PREAMBLE_LETTERS = 200


def news_verdict(earlier: Sketch, later: Sketch) -> bool | None:
    """None where the two must be weighed."""
    shorter, longer = sorted((earlier, later), key=lambda sketch: len(sketch.text))
    common, cut_off = overlap(earlier, later), _is_cut_off(shorter, longer)
    if not cut_off and (common < MIN_OVERLAP or len(shorter.text) < SHORT_LETTERS):
        return False
    if share_only_boilerplate(earlier, later) or _is_digest(longer, shorter):
        return False
    if fill_in_one_form(earlier, later):
        return False
    if earlier.text == later.text:
        return True
    if is_update(earlier, later) and not (cut_off and later is shorter):
        return False
    same_figures = not changed_figures(earlier, later)
    if cut_off and same_figures:
        return True
    if common < MIN_OVERLAP:
        return False
    if common < NEAR_VERBATIM_OVERLAP:
        # A follow-up repeats the background, under a headline of what has happened since.
        return False if unreported_share(later, earlier) > FOLLOW_UP_SHARE else None
    return True if same_figures and not other_subject(earlier, later) else None


def _is_cut_off(shorter: Sketch, longer: Sketch) -> bool:
    """It is the other's opening under the same title, as before a page break or a paywall."""
    is_nearly_whole = len(shorter.text) > len(longer.text) / _CUT_OFF_LENGTH_RATIO
    if is_nearly_whole and len(shorter.text) >= SHORT_LETTERS:
        return False
    # A few lines under the same title days later are a routine bulletin's.
    if len(shorter.text) < _PREAMBLE_LETTERS and shorter.title and days_apart(shorter, longer) >= 1:
        return False
    if containment(shorter, longer) < CUT_OFF_SHARE or titles_disagree(shorter, longer):
        return False
    titled = min(len(shorter.title), len(longer.title)) >= TELLING_TITLE_LETTERS
    if not titled and len(shorter.text) < SHORT_LETTERS:
        return False
    opening = runs_of(longer.text[: len(shorter.text) + _PREAMBLE_LETTERS * titled], 5)
    runs = runs_of(shorter.text, 5)
    return len(runs & opening) >= CUT_OFF_SHARE * len(runs)


def _is_digest(longer: Sketch, shorter: Sketch) -> bool:
    """A far longer article that is mostly about something else only quotes the shorter one."""
    far_longer = len(longer.text) > DIGEST_LENGTH_RATIO * len(shorter.text)
    return far_longer and shorter.share_of(longer.headline) < UNRELATED_SHARE
