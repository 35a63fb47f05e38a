"""A denial repeats the rumour that it denies, and must never be folded under it."""

import re

from corpus.reprints.sketch import Sketch, shared_shingles

_END_LETTERS = 150
_QUOTED_SHARE = 0.7

_REFUTATION = re.compile(
    r"""
      辟谣 | (?<!不)[系是为属](?:网络)?(?:谣[言传]|造谣|虚假[消信]息) | [误讹]传 | 假(?:消息|新闻)
    | 不实(?![用际行施名在现惠]) | 失实 | 不属实 | [与和]事实不符 | 并非(?:事实|属实)
    | 假(?<!真的假)(?<!不是假)(?<![请放休暑寒年病事产长打造作售制掺虚真]假)的 | 不是(?:真的|事实)
    | 子虚乌有 | [无没]有?(?:此事|这回事) | 纯属(?:捏造|虚构|杜撰|编造)
    | 特此更正 | 更正(?:声明|启事|说明|如下)
    """,
    re.VERBOSE,
)
# In a title or a post, to speak of a rumour at all is to deny it.
_DENIAL = re.compile(
    r"谣(?<!不是谣)(?<![绝并]非谣)言 | 造(?<![不勿]造)谣 | 谣传 | 流言 | 澄清 | 否认 |"
    r"更正(?![式常确规宗]) | 勘误 |" + _REFUTATION.pattern,
    re.VERBOSE,
)
# What disputes a post when it is said beside it, but is common enough within news.
# It is looked for with particles and without.
_DISPUTE = re.compile(
    r"""
      (?:[别勿]|不[要可能])[再乱轻相]?[信传](?!播) | 不信(?!谣) | 骗人 | 忽悠 | [胡瞎乱][说扯编]
    | 扯淡 | 编造 | 捏造 | 杜撰 | 伪造 | 摆拍 | [太好很真]假 | ^[假错]$ | 虚假 | \bfake\b
    | 有误 | [搞弄写说]错 | (?<![不没])错(?:[了的]|$) | 不对(?![外称]) | 不准确 | 纠正 | 存疑 | 质疑
    | 反转 | 旧[闻图] | 不是.{1,12}是 | 并[非不没未] | 根本就?[不没] | 压根 | [没哪]有的事
    | 断章取义 | 未经证实 | 证伪 | 不存在 | 不符 | 没这事 | 这不是 | 辟.谣 | (?<!不)传谣
    | (?:去年|前年|年前|以前)的?(?:事|图|视频|新闻|消息) | 是p(?![a-z])
    """,
    re.VERBOSE,
)
_NEGATED = re.compile("(?:没有?|未|不[会是用要能]?)(?=(..))")
_ASKED = re.compile(r"(.)[不没]\1")


def one_denies_the_other(earlier: Sketch, later: Sketch) -> bool:
    one, other = _objections(earlier, later), _objections(later, earlier)
    if (one or other) and one.isdisjoint(other):
        return True
    if earlier.post and later.post:
        before, now = _denials(earlier), _denials(later)
        # A trimmed denial loses some of its words, but a new one is somebody's objection.
        return bool(now - before or (before and not now))
    return _denies(later, earlier) or _denies(earlier, later)


def disputes(remark: str, quoted: Sketch) -> bool:
    """Whether a few words beside a post contradict it: 假的, or 没有停水 beside news of 停水."""
    remark = _ASKED.sub(" ", remark)  # 是不是 and 信不信 deny nothing.
    if _DENIAL.search(remark) or _DISPUTE.search(remark):
        return True
    negated = set(_NEGATED.findall(remark)) - set(_NEGATED.findall(f"{quoted.title} {quoted.text}"))
    return any(word in quoted for word in negated)


def _objections(one: Sketch, other: Sketch) -> set[str]:
    tags = {tag for tag in one.hashtags if tag not in other.hashtags and _DISPUTE.search(tag)}
    return tags | {comment for comment in one.comments if disputes(comment, other)}


def _denials(one: Sketch) -> set[str]:
    return set(_DENIAL.findall(" ".join((one.title, one.post or one.text, *one.hashtags))))


def _denies(one: Sketch, other: Sketch) -> bool:
    """One denies in its title, or around a quotation of the other, and the other does not."""
    if _DENIAL.search(other.title) or _REFUTATION.search(other.text, 0, _END_LETTERS):
        return False
    if in_title := set(_DENIAL.findall(" ".join((one.title, *one.hashtags)))):
        known = _denials(other)
        return not known or (one.order > other.order and in_title.isdisjoint(known))
    if shared_shingles(one, other) < _QUOTED_SHARE * len(other.shingles):
        return False
    ends = f"{one.text[:_END_LETTERS]} {one.text[-_END_LETTERS:]}"
    return any(word not in other for word in _REFUTATION.findall(ends))
