"""What was changed between two short texts, and whether a change makes it other news."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

import rjieba

Gap = tuple[int, int, int, int]
"""A start and an end in the old sequence, and in the new."""


def gaps_between(old: list[str], new: list[str]) -> Iterator[Gap]:
    # Copies mostly differ in one place, and cutting off the rest spares the matcher's square.
    head, tail = _common_ends(old, new)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    start = new_start = head
    for at, new_at, size in SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks():
        if size == 1:  # One letter in common is chance.
            continue
        if (start, new_start) != (head + at, head + new_at):
            yield start, head + at, new_start, head + new_at
        start, new_start = head + at + size, head + new_at + size


def _common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    head, tail = _common_opening(old, new), _common_opening(old[::-1], new[::-1])
    # A phrase that recurs is in both, and the longer has the better claim to it.
    excess = max(head + tail - min(len(old), len(new)), 0)
    return (head - excess, tail) if head < tail else (head, tail - excess)


def _common_opening(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


PLACE_TAGS = frozenset(("ns", "nt"))
_NAME_TAGS = PLACE_TAGS | {"nr", "nrfg", "nrt", "nz"}


def name_spans(text: str, tags: frozenset[str] = _NAME_TAGS) -> Iterator[tuple[int, int]]:
    """Where each name starts and ends. The user's dictionary plays no part."""
    end = 0
    for word, tag in rjieba.tag(text):
        start, end = end, end + len(word)
        if tag in tags and len(word) > 1:
            yield start, end


_NEGATION = re.compile(
    r"""
      不(?![幸仅但少断过错久料管禁妨]) | 没(?!想) | 未(?!来) | 无(?![论比数线奈聊耻辜语])
    | 非(?![常洲]) | [勿莫否拒] | ^别 | ^(?:not?|never)$
    """,
    re.VERBOSE,
)
# On each scale, a word of one step contradicts a word of any other.
_SCALES = [
    [re.compile(step) for step in scale.split()]
    for scale in (
        "[涨升增盈赚]|提高|走高|扩大 [跌降减亏赔]|走低|缩小|回落 持平", "[高多超] [低少]", "上 下",
        "[开通复解放]|启[动用]|正常 [关闭封停断禁锁]|取消|中止|延期|推迟|管制|异常",
        "[胜赢]|成功|晋级 [负败输]|淘汰|出局", "真|属实 假", "合[法规] 违[法规]",
        "支持|同意|赞成|批准|通过|维持|承认 反对|驳回|撤销|改判", "合格|达标|安全 超标|危险",
        "[死亡]|遇难 伤 [救还]|脱险 失[联踪] 治愈|出院", "确诊 疑似 排除", "阴 阳",
        "[捕拘抓] 释|逃", "死刑 死缓 无期 有期", "买|购 卖|售", "[进入] 出", "前 后", "男 女",
        "已 将|拟", "发布|生效 解除", "东 南 西 北", "蓝 黄 橙 红", "雨 雪 雾 风 温", "水 电 气 暖",
        "万 亿", "早|晨 午 晚",
    )
]  # fmt: skip


def are_opposites(one: str, other: str) -> bool:
    for scale in _SCALES:
        steps = {step for step in scale if step.search(one)}
        other_steps = steps and {step for step in scale if step.search(other)}
        if other_steps and steps.isdisjoint(other_steps):
            return True
    return False


def is_negative(words: str, after: str) -> bool:
    """The next letter counts: the 不 of 不少 negates nothing."""
    negation = _NEGATION.search(words if words.isascii() else words + after[:1])
    return negation is not None and negation.start() < len(words)


WORD_LETTERS = 4
NAME_LETTERS = 8

_TOKEN = re.compile(r"\d+(?:点\d+)?|[a-z]+|.")
_FIGURE_ALONE = re.compile(r"[^a-z]*\d[^a-z]*")
_PLACE = re.compile(
    r".?(?:[省市县区镇乡村州路街桥站湖厂局校]|公司|集团|股份|银行|医院|大学|[中小]学|警方)"
)


class Edit(NamedTuple):
    before: str
    """All of the first text up to the edit."""
    old: str
    new: str
    after: str
    apart: bool
    """Whether it adds, drops or replaces whole clauses, rather than words within one."""
    ends_a_clause: bool

    @property
    def size(self) -> int:
        return max(len(_TOKEN.findall(each)) for each in (self.old, self.new))

    @property
    def is_small(self) -> bool:
        return self.size <= WORD_LETTERS

    @property
    def replaces(self) -> bool:
        return bool(self.old and self.new)

    @property
    def is_swap(self) -> bool:
        """A word, a name or a figure was put in the place of another."""
        return self.replaces and self.size <= NAME_LETTERS

    @property
    def is_an_aside(self) -> bool:
        """What one text has beside the other: a clause, or more than a word at either end."""
        if self.replaces:
            return False
        words = self.old + self.new
        if self.is_small:
            return self.apart and not _FIGURE_ALONE.fullmatch(words)
        return self.apart or not ((self.before and self.after) or is_negative(words, self.after))

    @property
    def changes_a_fact(self) -> bool:
        return self.size <= NAME_LETTERS and (
            self.contradicts or self._changes_a_figure() or self._changes_a_name()
        )

    @property
    def contradicts(self) -> bool:
        if (self.apart or not self.after) and not self.replaces:
            return False  # Only cut off, or added to.
        negates = is_negative(self.old, self.after) != is_negative(self.new, self.after)
        return are_opposites(self.old, self.new) or (negates and (self.is_small or not self.apart))

    @property
    def changes_a_place(self) -> bool:
        """Whether it swaps the name of a place or an institution."""
        return self.is_swap and not self.ends_a_clause and bool(_PLACE.match(self.after))

    def _changes_a_figure(self) -> bool:
        old, new = _TOKEN.findall(self.old), _TOKEN.findall(self.new)
        ends = ((old[0], new[0]), (old[-1], new[-1])) if old and new else ()
        return any(one != other and one[0].isdigit() and other[0].isdigit() for one, other in ends)

    def _changes_a_name(self) -> bool:
        return self.changes_a_place or (
            self.is_swap and self.is_small and all(map(self._is_a_name, (self.old, self.new)))
        )

    def _is_a_name(self, word: str) -> bool:
        before = self.before[-WORD_LETTERS:]
        spans = name_spans(before + word + self.after[:WORD_LETTERS])
        return any(start < len(before + word) and end > len(before) for start, end in spans)


def edits_between(one: Sequence[str], other: Sequence[str]) -> list[Edit]:
    """The edits that turn one list of clauses into the other. Punctuation makes none."""
    if "".join(one) == "".join(other):
        return []
    (old, old_breaks), (new, new_breaks) = _tokens_of(tuple(one)), _tokens_of(tuple(other))
    return [
        Edit(
            "".join(old[:start]),
            "".join(old[start:end]),
            "".join(new[new_start:new_end]),
            "".join(old[end:]),
            (start == end or {start, end} <= old_breaks)
            and (new_start == new_end or {new_start, new_end} <= new_breaks),
            end in old_breaks,
        )
        for start, end, new_start, new_end in gaps_between(old, new)
    ]


def differ_before_the_end(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """A quick sign that there are edits, and that more than one letter follows each."""
    _, tail = _common_ends(_tokens_of(one)[0], _tokens_of(other)[0])
    return tail > 1 and "".join(one) != "".join(other)


@lru_cache(maxsize=128)  # A post is compared with several others in a row.
def _tokens_of(clauses: tuple[str, ...]) -> tuple[list[str], set[int]]:
    tokens = list(map(_TOKEN.findall, clauses))
    return [token for each in tokens for token in each], {0, *accumulate(map(len, tokens))}
