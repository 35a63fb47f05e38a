"""What a poster adds at the very end, and every other poster of the same text otherwise."""

import re

from corpus.reprints.edits import WORD_LETTERS, Edit
from corpus.reprints.opposites import are_opposites
from corpus.sketch import SENTENCE_LETTERS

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
