"""Which characters of a text are denied: those that follow 不, 没 or the like in their clause."""

import re

import numpy as np
from numpy.typing import NDArray

_REACH = 6
"""Characters. Enough for 没有让我失望, and too few to run far in a text without commas."""

_NEGATOR = re.compile("不[是用必要会再]?|没有?|未|无[需法]?|并非|绝非|别")
# These hold a negator, but what follows them is meant as it stands. Each has up to four characters.
_IDIOMS = """
    不错 不过(?!分) 不仅 不但 不光 不只 不止 不断(?![水电网]) 不停(?![水电气]) 不少 不管 不论 不禁
    不由 不免 不愧 不然 不如(?!意) 不久 不同(?!意) 不时 不知 不料 不已 不了 不住 不起 不到
    不得不 不得了 不得已 不要太 不小心 不一会 不明白 不懂 不好意思 好不容易 要不是 恨不得 巴不得
    怪不得 舍不得 莫不 没想到 没料到 没错 没准 没事 没完 没有比 没什么比 淹没 沉没 没收 出没 埋没
    吞没 无比 无论 无数 无限 无疑 无非 无语 无奈 无聊 无耻 无辜 无助 无情 无敌 无私 无线 无人机 无不
    未来 未免 未成年 别人 别的 别提 别说 别墅 别样 特别 分别 区别 告别 个别 级别 性别 类别 识别
    离别 差别 送别 辨别 永别 不着(?!急)
"""
_QUESTION = r"(\w)[不没]\1"  # 好不好, 有没有
_DENYING_NOTHING = re.compile("|".join([*_IDIOMS.split(), _QUESTION]))
_CLAUSE_END = re.compile(r"[\W但却而]")


def denied_in(folded: str) -> NDArray[np.bool_]:
    """For each character. A negator straight after another undoes it, as in 没有不满意."""
    denied = np.zeros(len(folded), dtype=bool)
    last_end = None
    for negator in _NEGATOR.finditer(folded):
        start, end = negator.span()
        nearby = _DENYING_NOTHING.finditer(folded, start - 2, start + 4)
        if not any(idiom.start() <= start < idiom.end() for idiom in nearby):
            stop = _CLAUSE_END.search(folded, end, end + _REACH)
            denied[end : stop.start() if stop else end + _REACH] = start != last_end
            last_end = end
    return denied
