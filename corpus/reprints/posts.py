"""A post may be trimmed, added to and reworded, as long as it states the same facts."""

from itertools import product

from corpus.reprints.boilerplate import share_only_boilerplate, titles_disagree
from corpus.reprints.denials import disputes
from corpus.reprints.edits import WORD_LETTERS, Edit, edits_between
from corpus.reprints.forms import titles_conflict
from corpus.reprints.headlines import PHRASE_LETTERS
from corpus.reprints.news import CUT_OFF_SHARE
from corpus.reprints.sign_offs import SENTENCE_LETTERS, is_sign_off
from corpus.reprints.updates import is_update
from corpus.reprints.weighing import changed_figures
from corpus.sketch import SHORT_LETTERS, Sketch, days_apart, runs_of
from corpus.spelling import clauses_of

MIN_SHARED = 0.6
MAX_OWN_RUNS = 80

_STATEMENT_CHARS = 10
_COMPARED_HASHTAGS = 3


def same_post(earlier: Sketch, later: Sketch) -> bool:
    one, other = "".join(earlier.clauses), "".join(later.clauses)
    letters = min(len(one), len(other))
    if letters < PHRASE_LETTERS:
        # A bare phrase can be a column's name, used again for other news.
        if one != other or days_apart(earlier, later) >= 1:
            return False
    elif not _share_most(one, other):
        return False
    if _headings_conflict(earlier, later) or is_update(earlier, later):
        return False
    edits = edits_between(earlier.clauses, later.clauses)
    if any(_objects(edit, earlier, later) for edit in edits):
        return False
    if edits and _replaces_the_lead(edits[0]) and share_only_boilerplate(earlier, later):
        return False
    edits = [edit for edit in edits if not is_sign_off(edit)]
    if edits and (any(edit.changes_a_fact for edit in edits) or changed_figures(earlier, later)):
        return False
    if earlier.is_titled and later.is_titled:
        # Briefs this short are routine ones, worded alike day after day.
        return not edits or (
            all(map(_is_an_aside, edits))
            and not titles_disagree(earlier, later)
            and days_apart(earlier, later) < 1
        )
    if letters < SENTENCE_LETTERS:
        return all(map(_is_an_aside, edits))
    if letters < SHORT_LETTERS and any(
        edit.old and edit.new and len(edit.before) < PHRASE_LETTERS and not edit.apart
        for edit in edits
    ):
        return False
    return not _fill_in_a_form(edits, one, other)


def _share_most(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    few, many = runs_of(shorter, 3), runs_of(longer, 3)
    if len(few & many) < MIN_SHARED * len(few):
        return False
    return len(many - few) <= MAX_OWN_RUNS or (
        # What lies beyond the point where a platform cut one off is no difference.
        len(shorter) >= SHORT_LETTERS
        and len(few & runs_of(longer[: len(shorter)], 3)) >= CUT_OFF_SHARE * len(few)
    )


def _headings_conflict(one: Sketch, other: Sketch) -> bool:
    """The news is in the titles or the hashtags, and is not the same."""
    if (
        one.title
        and other.title
        and (share_only_boilerplate(one, other) or titles_conflict(one, other))
    ):
        return True
    own = (
        [tag for tag in each.hashtags if tag not in rest.hashtags][:_COMPARED_HASHTAGS]
        for each, rest in ((one, other), (other, one))
    )
    for tag, other_tag in product(*own):
        # A short hashtag on a full post is only a channel, which each town has its own of.
        if len(tag) >= _STATEMENT_CHARS or len(one.text) < SENTENCE_LETTERS:
            edits = edits_between(clauses_of(tag), clauses_of(other_tag))
            if len(edits) == 1 and edits[0].is_small and edits[0].changes_a_fact:
                return True
    return False


def _objects(edit: Edit, earlier: Sketch, later: Sketch) -> bool:
    """Words put before or after the post dispute it."""
    if edit.before and edit.after:
        return False
    return disputes(edit.new, earlier) or (
        len(edit.old) < PHRASE_LETTERS and disputes(edit.old, later)
    )


def _replaces_the_lead(edit: Edit) -> bool:
    return min(len(edit.old), len(edit.new)) >= SENTENCE_LETTERS > len(edit.before)


def _is_an_aside(edit: Edit) -> bool:
    """A whole clause that one has and the other lacks, and that is not a part's number."""
    clause = edit.old + edit.new
    numbers_it = edit.is_small and any(map(str.isdigit, clause))
    return edit.apart and not (edit.old and edit.new) and not numbers_it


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
