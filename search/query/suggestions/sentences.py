"""The keywords in a question or a sentence."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import prod

from corpus.folding import fold
from corpus.words import Segmenter

MAX_WORDS = 8
_FILLER = """
    什么 为什么 为何 怎么 怎样 怎么样 怎么办 怎么回事 如何 哪些 哪个 哪里 哪儿 多少 多久 是否 是不是
    有没有 有无 能否 会不会 请问 时候 何时 到底 究竟 关于 有关 相关 对于 最近 最新 目前 现在 已经
    可以 这个 那个 这些 一下 一些 我们 我想 知道 帮我 查找 搜索 新闻 消息 报道 文章 情况 事情 原因
    以及 还是 或者 因为 所以 但是 没有 发生 回事 the an is are was were do does did of to in on at
    for about with what why how when where who which and or not
"""
FILLER_WORDS = frozenset(_FILLER.split())


def telling_words(sentence: str, segmenter: Segmenter) -> list[str]:
    """Folded, in order, each once."""
    words = dict.fromkeys(segmenter.words(fold(sentence)))
    return [word for word in words if len(word) > 1 and word not in FILLER_WORDS]


def selections(articles: Mapping[str, int]) -> Iterator[tuple[str, ...]]:
    """Of words with their numbers of hits: the most words first, and of those the rarest.

    Fewer than half of the words would be another question.
    """
    hits = articles.__getitem__
    rarest = sorted(filter(hits, articles), key=hits)[:MAX_WORDS]
    words = [word for word in articles if word in rarest]
    fewest = (min(len(articles), MAX_WORDS) + 1) // 2
    for size in range(len(words), max(fewest, 1) - 1, -1):
        yield from sorted(combinations(words, size), key=lambda some: prod(map(hits, some)))
