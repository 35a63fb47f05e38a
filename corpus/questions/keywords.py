"""The keywords of a question: what is left when the words that only ask are gone."""

import re
from collections.abc import Iterator

from corpus.questions.sentence import Part, Sentence, Span
from corpus.text.matching import is_chinese

_FILLER = """
    什么 为什么 为何 为啥 怎么 怎样 怎么样 咋样 怎么办 怎么回事 什么样 如何 哪些 哪个 哪里 哪儿 哪家
    哪位 多少 多久 多大 几个 是否 是不是 有没有 有无 有何 有啥 能否 能不能 会不会 要不要 好不好 请问
    时候 何时 到底 究竟 真的 关于 有关 相关 对于 针对 涉及 围绕 有关于 最近 最新 目前 现在 当前 如今
    已经 正在 可以 可能 应该 需要 这个 那个 这些 那些 这次 那次 这件 这件事 那件事 这起 这场 此事
    此次 对此 一下 一些 我们 你们 他们 咱们 大家 我想 我要 想要 知道 了解 告诉 帮我 帮忙 给我 麻烦
    谢谢 你好 查找 查询 查查 查看 查一查 查一下 搜索 搜搜 搜一下 检索 找找 找出 找到 看看 看下
    看一看 说说 讲讲 列出 整理 汇总 总结 介绍 新闻 消息 报道 新闻报道 媒体报道 文章 帖子 资讯 信息
    内容 舆情 舆论 动态 动向 进展 情况 状况 事情 事儿 事件 风波 案例 原因 方面 行业 领域 地区 地方
    当地 境内 省内 网上 网友 网民 媒体 评价 看法 看待 讨论 议论 反应 声音 以及 还是 还有 或者 因为
    所以 但是 而且 然后 没有 发生 出现 出过 出了 有过 存在 面临 受到 遭到 引发 引起 导致 进行 回事
    所有 全部 其他 别的 主要 具体 比较 值得 关注 注意 之后 以后 之前 以来 期间 以外 之外 时间 一直
    都有 都是 就是 的话 听说 据说 提到 做出 作出 那边 这边 一起 一共 有人 动作 新动作 有关部门
    相关部门 各方 动静 新鲜事 从头到尾 整个 这事 报导 瞧瞧 出来 起来 有些
    有点 哪几 哪家 那事 那事儿 这事儿 啥事 咋回事 您好 多谢 能够 希望 看到 收集 搜集
    the an is are was were do does did of to in on at for about
    with what why how when where who which and or not
"""
FILLER_WORDS = frozenset(_FILLER.split())
# Characters that jieba leaves alone are often a name that it lacks, such as 蔚来. These are not.
_PARTICLES = set("""
    的地得了着过吗呢吧啊呀么嘛有没是在和与及或跟对被遭都还又就也很最把给让我你他她它请帮想谁啥哪咋几些
    个这那其该各某上里中后时从到至为因会能要将已不查看找搜说讲问出做事案等下
""")  # fmt: skip
_NO_PREFIXES = set("用吃喝买卖去来进开坐打受向往于以由按据当再才只更太新老大小多少")
_SUFFIXES = set("菜车员线机站店厂园楼桥院费险房剧团网卡酒茶奶肉股侠门族餐堂坊馆斋记")
_UNITS = set("号级岁元万亿年")
_TELLING = set("涨跌贵死伤罚毒假火崩炸停倒税药癌")
_EXCLUDING = frozenset({"除了", "除去", "排除", "去掉", "不要", "不含", "不看", "不包括", "不包含"})
# Requests that jieba cuts into several words: 领导要看, 捋一捋.
_REQUEST = r"""(?P<verb>[捋理查找搜看说讲聊])一?(?P=verb)
    | (?:领导|老板|客户)(?:想要|要|想|让我)(?:看|查|找|了解|知道)看?"""
_EITHER = re.compile(" ?(?:、|或|或者|或是|还是) ?")


def take_keywords(sentence: Sentence) -> list[Part]:
    """One part for each term of the query: a keyword, a choice of them, or an exclusion."""
    terms: list[list[Span]] = []
    excluded: list[Part] = []
    for span in sentence.matches(_REQUEST):
        sentence.take(span)
    for span in sentence.matches("|".join(_EXCLUDING)):
        if run := next((run for run in _runs(sentence) if run[0][0] == span[0]), [])[1:]:
            words = [sentence.typed[slice(*each)] for each in _keywords(run, sentence.rest)]
            term = words[0] if len(words) == 1 else f"({' '.join(words)})"
            excluded += [sentence.take((span[0], run[-1][1]), {"q": f"-{term}"})] * bool(words)
    for run in _runs(sentence):
        for span in _keywords(run, sentence.rest):
            if terms and _EITHER.fullmatch(sentence.rest[terms[-1][-1][1] : span[0]]):
                terms[-1].append(span)
            else:
                terms.append([span])
    return [*(_choice(sentence, spans) for spans in terms), *excluded]


def _choice(sentence: Sentence, spans: list[Span]) -> Part:
    words = [sentence.typed[start:end] for start, end in spans]
    term = f"({'|'.join(words)})" if words[1:] else words[0]
    return sentence.take((spans[0][0], spans[-1][1]), {"q": term})


def _runs(sentence: Sentence) -> Iterator[list[Span]]:
    """Of telling words that stand next to each other."""
    run: list[Span] = []
    for start, end in sentence.words():
        word = sentence.rest[start:end]
        if word[0].isalnum() and word not in FILLER_WORDS and word not in _PARTICLES:
            run.append((start, end))
        elif run:
            yield run
            run = []
    yield from [run] if run else []


def _keywords(run: list[Span], text: str) -> list[Span]:
    """A character that stays alone says too little to be one, unless it is such as 涨 or 罚."""
    words = [text[start:end] for start, end in run]
    spans, so_far = run[:1], words[0]
    for at in range(1, len(run)):
        if _continues(so_far, words, at):
            spans[-1], so_far = (spans[-1][0], run[at][1]), so_far + words[at]
        else:
            spans, so_far = [*spans, run[at]], words[at]
    return [
        span for span in spans if not _is_single(word := text[slice(*span)]) or word in _TELLING
    ]


def _continues(so_far: str, words: list[str], at: int) -> bool:
    word = words[at]
    if so_far.isdigit():
        return word[0] in _UNITS
    if _is_single(so_far):  # 蔚来, 拼多多
        return _is_single(word) or (at == 1 and len(word) == 2 and so_far not in _NO_PREFIXES)
    is_last_of_three = (  # A name such as 林砚舟
        at > 1
        and all(map(_is_single, words[at - 2 : at + 1]))
        and not any(map(_is_single, words[at + 1 : at + 2]))
    )
    return is_last_of_three or (word in _SUFFIXES and bool(is_chinese(so_far[-1])))


def _is_single(word: str) -> bool:
    return len(word) == 1 and bool(is_chinese(word))
