"""A post may be trimmed, added to and reworded, as long as it states the same facts."""

from corpus.reprints.boilerplate import share_only_boilerplate, titles_disagree
from corpus.reprints.denials import disputes
from corpus.reprints.edits import WORD_LETTERS, Edit, edits_between
from corpus.reprints.forms import hashtags_conflict, titles_conflict
from corpus.reprints.headlines import PHRASE_LETTERS
from corpus.reprints.news import CUT_OFF_SHARE
from corpus.reprints.sign_offs import is_sign_off
from corpus.reprints.updates import is_update
from corpus.reprints.weighing import changed_figures
from corpus.sketch import SENTENCE_LETTERS, Sketch, days_apart, runs_of
from corpus.wording import SHORT_LETTERS

MIN_SHARED = 0.6
MAX_OWN_RUNS = 80


def same_post(earlier: Sketch, later: Sketch) -> bool:
    if not _share_most(earlier, later) or _headings_conflict(earlier, later):
        return False
    edits = edits_between(earlier.clauses, later.clauses)
    if is_update(earlier, later) or any(_objects(edit, earlier, later) for edit in edits):
        return False
    edits = [edit for edit in edits if not is_sign_off(edit)]
    if not edits:
        return True
    if any(edit.changes_a_fact for edit in edits) or changed_figures(earlier, later):
        return False
    return _are_light(edits, earlier, later)


def rival_posts(one: Sketch, other: Sketch) -> bool:
    """They differ in just a name, a figure or a verdict, which a third post may lack."""
    if not (one.post and other.post):
        return False
    match [edit for edit in edits_between(one.clauses, other.clauses) if not is_sign_off(edit)]:
        case [edit]:
            return edit.changes_a_fact
    return False


def _share_most(earlier: Sketch, later: Sketch) -> bool:
    shorter, longer = sorted((earlier.spelt_post, later.spelt_post), key=len)
    if len(shorter) < PHRASE_LETTERS:
        # A bare phrase can be a column's name, used again for other news.
        return shorter == longer and days_apart(earlier, later) < 1
    if shorter == longer:
        return True
    few, many = runs_of(shorter, 3), runs_of(longer, 3)
    if len(few & many) < MIN_SHARED * len(few):
        return False
    if len(many - few) <= MAX_OWN_RUNS:
        return True
    # What lies beyond the point where a platform cut one off is no difference.
    opening = runs_of(longer[: len(shorter)], 3)
    return len(shorter) >= SHORT_LETTERS and len(few & opening) >= CUT_OFF_SHARE * len(few)


def _headings_conflict(one: Sketch, other: Sketch) -> bool:
    """The news is in the titles or the hashtags, and is not the same."""
    if one.title and other.title and share_only_boilerplate(one, other):
        return True
    return titles_conflict(one, other) or hashtags_conflict(one, other)


def _objects(edit: Edit, earlier: Sketch, later: Sketch) -> bool:
    """Words put before or after the post dispute it."""
    if edit.before and edit.after:
        return False
    was_a_remark = len(edit.old) < PHRASE_LETTERS
    return disputes(edit.new, earlier) or (was_a_remark and disputes(edit.old, later))


def _are_light(edits: list[Edit], earlier: Sketch, later: Sketch) -> bool:
    """The shorter the post, the less of it may be reworded."""
    only_trimmed = all(edit.is_an_aside for edit in edits)
    if earlier.title and later.title and (earlier.is_titled or later.is_titled):
        # Briefs this short are routine ones, worded alike day after day.
        same_day = days_apart(earlier, later) < 1
        return only_trimmed and same_day and not titles_disagree(earlier, later)
    letters = min(len(earlier.spelt_post), len(later.spelt_post))
    if letters < SENTENCE_LETTERS:
        return only_trimmed
    if letters < SHORT_LETTERS and any(map(_rewords_the_subject, edits)):
        return False
    if _replaces_the_lead(edits[0]) and share_only_boilerplate(earlier, later):
        return False
    return not _fill_in_a_form(edits, earlier.spelt_post, later.spelt_post)


def _rewords_the_subject(edit: Edit) -> bool:
    return edit.replaces and not edit.apart and len(edit.before) < PHRASE_LETTERS


def _replaces_the_lead(edit: Edit) -> bool:
    is_a_sentence = min(len(edit.old), len(edit.new)) >= SENTENCE_LETTERS
    return is_a_sentence and len(edit.before) < SENTENCE_LETTERS


def _fill_in_a_form(edits: list[Edit], one: str, other: str) -> bool:
    """Nothing was reworded, but a word was swapped that opens the post, ends it or recurs."""
    within = [edit for edit in edits if not edit.apart]
    return all(edit.is_swap for edit in within) and any(
        len(edit.before) < SENTENCE_LETTERS
        or len(edit.after) <= WORD_LETTERS
        or (one.count(edit.old) > 1 and edit.old not in other)
        or (other.count(edit.new) > 1 and edit.new not in one)
        for edit in within
    )
