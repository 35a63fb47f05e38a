"""A post may be trimmed, added to and reworded, as long as it states the same facts."""

import re

from corpus.reprints.denials import disputes
from corpus.reprints.edits import (
    NAME_LETTERS,
    PLACE_TAGS,
    WORD_LETTERS,
    Edit,
    are_opposites,
    differ_before_the_end,
    edits_between,
    is_negative,
    name_spans,
)
from corpus.reprints.forms import (
    hashtags_conflict,
    share_only_boilerplate,
    titles_conflict,
    titles_disagree,
)
from corpus.reprints.sketch import SENTENCE_LETTERS, Sketch, changed_figures, days_apart, runs_of
from corpus.reprints.updates import is_update

_LONG_POST_LETTERS = 100

_REACTION = re.compile(
    "(?:[请求已太真好]?(?:支持|同意|转[发起走]?|扩散|分享|顶|点?赞|加油|关注|收[藏到]|学习|围观|路过|阅|知道|周知"
    "|注意|小心|祈[祷福]|致敬|感[动谢]|辛苦|可怕|厉害|[好棒]|说得[对好]|[恭喜哈呵谢]|1下|吧))+"
)
_BEFORE_A_FIGURE = tuple("为至到达是第共计约比")


def is_reaction(edit: Edit) -> bool:
    return not edit.after and all(_REACTION.fullmatch(end) for end in (edit.old, edit.new) if end)


def is_sign_off(edit: Edit) -> bool:
    """A reaction, a counter or a remark, rather than the last word of the news."""
    if is_reaction(edit):
        return True
    # In a short text the last words are too likely to be its verdict.
    if len(edit.after) > 1 or len(edit.before) < SENTENCE_LETTERS:
        return False
    if not edit.after and (edit.old + edit.new).isdigit():
        return not edit.before.endswith(_BEFORE_A_FIGURE)
    if min(len(edit.old), len(edit.new)) > WORD_LETTERS:
        return len(edit.before) >= _LONG_POST_LETTERS or not are_opposites(edit.old, edit.new)
    return any(map(_REACTION.fullmatch, (edit.old, edit.new))) and not edit.contradicts


PHRASE_LETTERS = 12
MIN_SHARED_PHRASES = 0.5
HEADLINE_DAYS = 3


def same_headline(earlier: Sketch, later: Sketch) -> bool:
    """For two articles with titles, of which at least one has no body."""
    one, other = earlier.spelt_title, later.spelt_title
    # Warnings and columns use one headline again and again, the shortest ones daily.
    if days_apart(earlier, later) >= (HEADLINE_DAYS if len(later.title) >= PHRASE_LETTERS else 1):
        return False
    # A long one may be a post that was exported as a title.
    return one[:SENTENCE_LETTERS] == other[:SENTENCE_LETTERS] and all(
        map(is_reaction, edits_between([one], [other]))
    )


def one_is_the_flash(earlier: Sketch, later: Sketch) -> bool:
    """Both have one headline, and the shorter only says it again in a sentence."""
    flash, report = sorted((earlier, later), key=lambda sketch: len(sketch.text))
    if not (flash.post and len(flash.title) >= PHRASE_LETTERS and flash.title == report.title):
        return False
    places = (flash.text[start:end] for start, end in name_spans(flash.text, PLACE_TAGS))
    return (
        len(runs_of(flash.text, 2) - flash.headline) < len(flash.subject)
        and same_headline(earlier, later)
        and not changed_figures(flash, report)
        and all(place in report for place in places)
    )


def post_verdict(earlier: Sketch, later: Sketch) -> bool | None:
    """None where the two must be weighed."""
    shorter, longer = sorted((earlier.spelt_post, later.spelt_post), key=len)
    if len(shorter) < SENTENCE_LETTERS and _repost_one_chain(earlier, later):
        return not is_update(earlier, later)
    # No such edit is a sign-off, so a flood of forms is spared the search for them.
    if changed_figures(earlier, later) and differ_before_the_end(earlier.clauses, later.clauses):
        return False
    if len(shorter) < PHRASE_LETTERS:
        # A bare phrase can be a column's name, used again for other news.
        if shorter != longer or days_apart(earlier, later) >= 1:
            return False
    elif _share_of_phrases(shorter, longer) < MIN_SHARED_PHRASES:
        return False
    edits = edits_between(earlier.clauses, later.clauses)
    changes = [edit for edit in edits if not is_sign_off(edit)]
    if (
        (changes and _make_other_news(changes, earlier, later))
        or _headings_conflict(earlier, later)
        or is_update(earlier, later)
        or any(_objects(edit, earlier, later) for edit in edits)
    ):
        return False
    return None if changes else True


def _make_other_news(edits: list[Edit], earlier: Sketch, later: Sketch) -> bool:
    one, other = earlier.spelt_post, later.spelt_post
    # The quickest first.
    if changed_figures(earlier, later) or _fill_in_a_form(edits, one, other):
        return True
    if any(edit.changes_a_fact for edit in edits):
        return True
    # Titled briefs this short are routine ones, worded alike day after day.
    if (earlier.is_titled or later.is_titled) and (
        titles_disagree(earlier, later) or days_apart(earlier, later) >= 1
    ):
        return True
    # In a sentence, any other word is too likely to be the news.
    is_a_sentence = min(len(one), len(other)) < SENTENCE_LETTERS
    return is_a_sentence and not all(map(_leaves_the_sentence, edits))


def rival_posts(one: Sketch, other: Sketch) -> bool:
    """They differ in just a name, a figure or a verdict, which a third post may lack."""
    if not (one.post and other.post):
        return False
    match [edit for edit in edits_between(one.clauses, other.clauses) if not is_sign_off(edit)]:
        case [edit]:
            return edit.changes_a_fact
    return False


def _repost_one_chain(one: Sketch, other: Sketch) -> bool:
    """A platform cuts a long chain off, so its last link is not always the one that it quotes."""
    links = {one.text, *one.comments} & {other.text, *other.comments}
    return len(links) > 1 and sum(map(len, links)) * (len(links) - 1) >= SENTENCE_LETTERS


def _share_of_phrases(shorter: str, longer: str) -> float:
    phrases = runs_of(shorter, 3)
    return sum(each in longer for each in phrases) / len(phrases)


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


def _leaves_the_sentence(edit: Edit) -> bool:
    """It adds a remark, or puts one in the place of another at the end."""
    is_long = edit.size > NAME_LETTERS
    if edit.is_an_aside or (is_long and not (edit.before or edit.replaces)):
        return True
    negates = is_negative(edit.old, "") or is_negative(edit.new, "")
    return not edit.after and (is_long or not (edit.is_small or negates))


def _fill_in_a_form(edits: list[Edit], one: str, other: str) -> bool:
    """Nothing was reworded, but a word was swapped that opens the post, ends it or recurs."""
    within = [edit for edit in edits if not edit.apart]
    return all(map(_swaps_a_word, within)) and any(
        len(edit.before) < SENTENCE_LETTERS
        or len(edit.after) <= WORD_LETTERS
        or (one.count(edit.old) > 1 and edit.old not in other)
        or (other.count(edit.new) > 1 and edit.new not in one)
        for edit in within
    )


def _swaps_a_word(edit: Edit) -> bool:
    is_a_word = min(len(edit.old), len(edit.new)) > 1 or len(edit.after) <= WORD_LETTERS
    return edit.replaces and is_a_word and edit.size <= PHRASE_LETTERS
