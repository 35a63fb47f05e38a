"""Texts that share a form or a footer, and differ in just what is the news."""

import re
from difflib import SequenceMatcher
from itertools import product

from corpus.reprints.edits import WORD_LETTERS, edits_between, name_spans
from corpus.reprints.fingerprints import TELLING_TITLE_LETTERS
from corpus.reprints.sketch import SENTENCE_LETTERS, Sketch, runs_of, shared_shingles
from corpus.text.wording import clauses_of

UNRELATED_SHARE = 0.25
"""A text that has less of a headline's letter pairs is about something else."""

_MAX_NOTICE_LETTERS = 600
_DIGEST_LENGTH_RATIO = 1.8
_DIGEST_SHARE = 0.1
_STATEMENT_CHARS = 10
_COMPARED_HASHTAGS = 3


def share_only_boilerplate(one: Sketch, other: Sketch) -> bool:
    """Neither headline has to do with the other article, or with its own text."""
    if shared_shingles(one, other) > _MAX_NOTICE_LETTERS:
        return False
    if max(one.share_of(other.headline), other.share_of(one.headline)) < UNRELATED_SHARE:
        return True
    return is_off_topic(one) and is_off_topic(other) and titles_disagree(one, other)


def one_is_a_digest(one: Sketch, other: Sketch) -> bool:
    """A far longer article under a headline that is all about other things only quotes."""
    shorter, longer = sorted((one, other), key=lambda sketch: len(sketch.text))
    far_longer = len(longer.text) > _DIGEST_LENGTH_RATIO * len(shorter.text)
    return far_longer and shorter.share_of(longer.headline) < _DIGEST_SHARE


def is_off_topic(sketch: Sketch) -> bool:
    """Its text says next to nothing of what its title does."""
    return len(sketch.subject) < UNRELATED_SHARE * len(sketch.headline)


def titles_disagree(one: Sketch, other: Sketch) -> bool:
    """Both are long enough to tell, and they differ in more than their ends."""
    shorter, longer = sorted((one.spelt_title, other.spelt_title), key=len)
    runs = runs_of(shorter, round(0.8 * len(shorter)))
    return len(shorter) >= TELLING_TITLE_LETTERS and not any(run in longer for run in runs)


def fill_in_one_form(one: Sketch, other: Sketch) -> bool:
    return (
        titles_conflict(one, other)
        or _texts_conflict(one, other)
        or _swap_a_name(one, other)
        or (_has_its_own_name(one, other) and _has_its_own_name(other, one))
    )


def titles_conflict(one: Sketch, other: Sketch) -> bool:
    """The titles are the same but for a word, which changes a fact or is all that tells."""
    if not (one.title and other.title) or one.spelt_title == other.spelt_title:
        return False
    is_one_notice = one.text == other.text and len(one.text) <= _MAX_NOTICE_LETTERS
    if is_one_notice and is_off_topic(one) and is_off_topic(other):
        return True
    if len(set(one.title) ^ set(other.title)) > 2 * WORD_LETTERS:
        return False
    match edits_between(one.title_clauses, other.title_clauses):
        case [edit] if edit.is_small:
            found = [word in each.text for word in (edit.old, edit.new) for each in (one, other)]
            if all(found):
                return edit.contradicts
            return edit.changes_a_fact or (is_one_notice and not any(found))
    return False


def hashtags_conflict(one: Sketch, other: Sketch) -> bool:
    for tag, other_tag in product(_own_hashtags(one, other), _own_hashtags(other, one)):
        # A short hashtag on a full post is only a channel, which each town has its own of.
        if len(tag) >= _STATEMENT_CHARS or len(one.text) < SENTENCE_LETTERS:
            match edits_between(clauses_of(tag), clauses_of(other_tag)):
                case [edit] if edit.is_small and edit.changes_a_fact:
                    return True
    return False


def _own_hashtags(one: Sketch, other: Sketch) -> list[str]:
    return [tag for tag in one.hashtags if tag not in other.hashtags][:_COMPARED_HASHTAGS]


def _texts_conflict(one: Sketch, other: Sketch) -> bool:
    """Two notices are the same but for a few words, and one of those is a verdict or a place."""
    if len(one.text) > _MAX_NOTICE_LETTERS or abs(len(one.text) - len(other.text)) > WORD_LETTERS:
        return False
    edits = edits_between([one.text], [other.text])
    # Other names are no sign: a reprint has another editor's.
    return all(edit.is_small for edit in edits) and any(
        edit.contradicts or edit.changes_a_place for edit in edits
    )


def _has_its_own_name(one: Sketch, other: Sketch) -> bool:
    """One is about somebody or somewhere that the other never mentions."""
    names = (one.title[start:end] for start, end in name_spans(one.title))
    return any(name in one.text and name not in other for name in names)


def _swap_a_name(one: Sketch, other: Sketch) -> bool:
    """The titles differ in a word, and the texts in the same word."""
    titles = SequenceMatcher(None, one.title, other.title)
    return (
        titles.quick_ratio() >= 0.6
        and titles.ratio() >= 0.6
        and any(
            _stands_for(one, one.title[start:end], other, other.title[other_start:other_end])
            for change, start, end, other_start, other_end in titles.get_opcodes()
            if change == "replace"
        )
    )


def _stands_for(one: Sketch, name: str, other: Sketch, other_name: str) -> bool:
    """Each name is in one text only, and between the same letters as the other name."""
    # 我国 is 中国, and one day's 明天 is the next day's 今天.
    return (
        (name + other_name).isalpha()
        and {name, other_name}.isdisjoint("我本今明昨")
        and any(
            before + other_name + after in other.text
            and before + name not in other.text
            and before + other_name not in one.text
            and name + after not in other.text
            and other_name + after not in one.text
            for before, after in re.findall(f"(.?){name}(.)", one.text.replace(one.title, ""))[:3]
        )
    )
