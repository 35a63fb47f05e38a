"""Words that Taiwan and Hong Kong write with a character that folding has to leave alone.

著 is 着 in 隨著 but not in 著名, so only its neighbours can tell. One character becomes one.
"""

import re

# A folded character, the mainland's for it, the words in which they are the same, and the words
# that overrule those. With no words named, it is so wherever nothing overrules it.
_SPELLINGS = (
    (
        "著着",
        "",
        "著名 著作 著称 著述 著书 著者 著录 著有 著文 显著 卓著 昭著 名著 原著 巨著 专著 论著 "
        "编著 译著 合著 遗著 所著 新著 土著 知著",
    ),
    ("著着", "随著 沿著 趁著 凭著 藉著 意味著", ""),
    ("藉借", "", "狼藉 慰藉 蕴藉 枕藉"),
    ("瞭了", "", "瞭望"),
    ("覆复", "回覆 答覆 反覆 批覆 函覆 重覆 覆核 覆诊 覆检 覆查 覆议 覆函 覆信", "覆盖 覆辙 颠覆"),
    (
        "画划",
        "计画 规画 策画 企画 筹画 谋画 区画 画分 画定 画设 画清",
        "设计画 画面 画册 画像 画家 动画 绘画 漫画 书画 油画 字画 图画 国画 壁画",
    ),
    ("炼链", "项炼 手炼 拉炼 铁炼 锁炼 供应炼 产业炼 区块炼 食物炼 炼条", "炼钢 炼化 炼油 锻炼"),
    ("帐账", "帐户 帐号 帐单 帐目 帐款 帐面 帐本 转帐 结帐 记帐 入帐 对帐 算帐 呆帐 坏帐", ""),
    ("甚什", "甚么", ""),
    ("份分", "部份 成份 充份 过份", "份额"),
    ("分份", "身分", "身分别"),
    ("俱具", "家俱", "俱乐"),
    ("彷仿", "彷佛", ""),
    ("沈沉", "沈默 沈重 沈淀 沈迷 沈没", ""),
    ("甦苏", "", ""),
    ("痺痹", "", ""),
    ("簷檐", "", ""),
    ("姪侄", "", ""),
    ("砲炮", "", ""),
    ("牠它", "", ""),
)


def respelled(folded: str) -> str:
    """The text with its regional words as the mainland writes them."""
    return _REGIONAL.sub(lambda found: _MAINLAND[found[0]], folded)


def _in_any(character: str, words: str) -> str:
    """A pattern that holds just after the character, where it is part of one of the words."""
    halves = (word.partition(character) for word in words.split())
    return "|".join(f"(?<={before}{character}){after}" for before, _, after in halves)


_MAINLAND = {pair[0]: pair[1] for pair, _, _ in _SPELLINGS}
# Each alternative begins with its character, which lets the search skip all others.
_REGIONAL = re.compile(
    "|".join(
        f"{pair[0]}(?={_in_any(pair[0], words)})"
        + (f"(?!{_in_any(pair[0], unless)})" if unless else "")
        for pair, words, unless in _SPELLINGS
    )
)
