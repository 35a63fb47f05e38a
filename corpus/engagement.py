"""Reposts, comments, likes and views, read from the other columns of an article."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from corpus.columns import spelling_of
from corpus.text.folding import fold

# A larger number is an id or a time in the wrong column.
MAX_COUNT = 10**11

# Each count's words, best first. A column is named by a word in one of the forms, or by it alone.
_WORDS = {
    "reposts": "转发 repost retweet forward 分享 share shared video_share 转载",
    "comments": "评论 comment video_comment 回复 reply replies replay sub_comment 跟帖 留言",
    "likes": "点赞 赞 like liked attitude digg up 赞同 voteup 获赞 comment_like 喜欢",
    "views": "阅读 浏览 播放 观看 view read play video_play 点击 click impression",
}
COUNTS = tuple(_WORDS)
_FORMS = """
    {}数 {}量 {}次数 {}人数 {}总数 微博{}数 视频{}量 {}_count {}s_count {}_num {}s_num {}_cnt
    total_{} total_{}s total_{}_num num_{}s {}s {}
"""
# Alone, these hold a yes or no, or an uploader.
_NO_COUNTS = {"liked", "shared", "read", "up"}
_COLUMNS = {
    spelling_of(name): (count, rank)
    for count, words in _WORDS.items()
    for rank, name in enumerate(f.format(word) for word in words.split() for f in _FORMS.split())
    if name not in _NO_COUNTS
}
# Where JSON nests the post's own counts. Those under `user` or `retweeted_status` are another's.
_OWN_GROUP = re.compile(r"^(?:note_card\.)?(?:stats?|statistics|interact_?info|\w*metrics)\.", re.I)

_UNITS = {"": 1, "k": 10**3, "千": 10**3, "w": 10**4, "万": 10**4, "m": 10**6, "亿": 10**8}
_UNITS |= {"百万": 10**6, "千万": 10**7}
_BUTTON = "转发|分享|评论|回复|点赞|赞同|赞|喜欢|阅读|浏览|播放|观看"
_COUNT = re.compile(
    rf"(?:(?:{_BUTTON})[数量]?[:(\[]?)?"
    r"(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\+?\d\d?)?)"
    rf"(?P<unit>{'|'.join(_UNITS)})\+?[)\]]?[次条个人]?(?:{_BUTTON})?"
)
# Until somebody presses it, a button shows its name in place of a number.
_UNPRESSED = re.compile(_BUTTON)
_LONGEST_CELL = 40


def engagement_of(extra: Mapping[str, str]) -> dict[str, int]:
    """The counts that are known, each from its best column, and their sum as `engagement`."""
    named = [(meaning, column) for column in extra if (meaning := _meaning_of(column))]
    counts = {
        count: number
        for (count, _), column in sorted(named, reverse=True)
        if (number := count_of(extra[column])) is not None
    }
    return counts | {"engagement": engagement_in(counts)}


def engagement_in(counts: Mapping[str, int]) -> int:
    # Views would drown the rest, and few platforms give them.
    return sum(counts.values()) - counts.get("views", 0)


def engagement_columns(extra: Mapping[str, str]) -> list[str]:
    return [column for column in extra if _meaning_of(column)]


def count_of(cell: str) -> int | None:
    """1.2万 is 12,000, and 100万+ is its lower bound."""
    if len(cell) > _LONGEST_CELL:
        return None
    text = "".join(fold(cell).split())
    if not (written := _COUNT.fullmatch(text)):
        return 0 if _UNPRESSED.fullmatch(text) else None
    number = Decimal(written["number"].replace(",", "")) * _UNITS[written["unit"]]
    is_whole = written["unit"] or number == int(number)
    return int(number) if is_whole and number <= MAX_COUNT else None


@lru_cache(maxsize=4096)
def _meaning_of(column: str) -> tuple[str, int] | None:
    return _COLUMNS.get(spelling_of(_OWN_GROUP.sub("", column)))
