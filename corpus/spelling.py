"""One spelling for what a reprint may write in several ways: 今天 and 今日, 十二 and 12."""

import re

_SYNONYMS = (
    "今日 今天", "明日 明天", "昨日 昨天", "今晚 今夜 今天晚上 今日晚间", "本周 这周", "近日 日前",
    "今晨 今早 今天早上 今天早晨", "昨晚 昨夜 昨天晚上", "目前 当前 现在", "周 星期 礼拜",
    "已 已经", "将 将于 将在 将会 即将", "立即 马上 立刻 赶紧 赶快 尽快", "市民 居民 群众 民众",
    "大家 各位", "称 表示", "因 因为 由于", "和 与 及", "致 导致 造成", "超 超过 逾", "约 大约",
    "发布 公布", "不要 请勿 切勿", "未 没有", "元 块钱", "公里 千米", "若 如果", "可 可以",
    "消息 信息", "朋友 朋友们",
)  # fmt: skip
_USUAL = {word: words.split()[0] for words in _SYNONYMS for word in words.split()}
_SYNONYM = re.compile("|".join(sorted(_USUAL, key=len, reverse=True)))
_FILLER = re.compile("[的了啦啊呀哦呢哟]|正式")

_DIGITS = dict(zip("〇零一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = re.compile("[〇零一二两三四五六七八九十][〇零一二两三四五六七八九十百千]{0,15}")
# Punctuation is about to go, and 1.5 is not 15, nor -3 3.
_DECIMAL_POINT = re.compile(r"\.(?<=\d\.)(?=\d)")
_MINUS = re.compile(r"-(?<![a-z\d-]-)(?=\d)")
_CLAUSE = re.compile(r"[^\W_丨]+")


def clauses_of(folded: str) -> list[str]:
    """The stretches between punctuation, in the usual spelling and without particles."""
    text = _MINUS.sub("负", _DECIMAL_POINT.sub("点", folded))
    text = _SYNONYM.sub(lambda word: _USUAL[word[0]], text)
    return _CLAUSE.findall(_FILLER.sub("", in_digits(text)))


def in_digits(text: str) -> str:
    return _NUMERAL.sub(_value_of, text)


def _value_of(numeral: re.Match[str]) -> str:
    if _POWERS.keys().isdisjoint(numeral[0]):
        return "".join(str(_DIGITS[each]) for each in numeral[0])
    total = digit = 0
    for each in numeral[0]:
        if each in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[each], 0
        else:
            digit = _DIGITS[each]
    return str(total + digit)
