"""The order in which the rules read a question, and the search that its parts make."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date

from corpus.errors import InputError
from corpus.mentions import Names
from corpus.questions.cues import take_cues
from corpus.questions.keywords import take_keywords
from corpus.questions.periods import take_period
from corpus.questions.sentence import Parameters, Part, Sentence, Span, View
from corpus.regions import Region, region_named
from corpus.text.folding import fold
from corpus.text.matching import is_chinese
from corpus.text.words import Segmenter

MAX_QUESTION_CHARS = 100

# Names and terms that jieba cuts, and in which the rules would find a cue or a particle.
_WHOLE = re.compile(
    "今日头条|今日俄罗斯|今日美国|饿了么|去哪儿|什么值得买|好未来|网易有道|和睦家|个人信息|信息安全"
    "|正面(?:碰撞|冲突|交锋|战场)|负面清单|热点城市|源头治理|虚?假(?:新闻|信息|消息)"
    "|哪吒|双十[一二]|海底捞|微信|抖音|小红书|下架|封号|塌房|出圈|带货|跑路|网暴"
)
# jieba has 汽车销量 as one word, where an article may as well say 汽车的销量.
_APART = re.compile(
    r"(?<=\w\w)(?:销量|价格|股价|下跌|上涨|下滑|爆炸|出口|行业|事件)|各方|进(?=校园|社区)"
)
# With one of these, a place is the name of a firm or a paper.
_AFTER_A_PLACE = re.compile(
    "银行|证券|大学|航空|啤酒|茅台|老窖|白药|时代|集团|股份|控股|药业|电气|石化|钢铁|水务|日报|晚报|卫视"
)


def parts_of(
    question: str,
    today: date,
    segmenter: Segmenter,
    subjects: Mapping[str, Names],
    is_name: Callable[[str], bool] = lambda _: False,
) -> list[Part]:
    """In the question's order. Empty if it names nothing to search for.

    `subjects` are by id. `is_name` tells the folded phrases that must stay one keyword.
    """
    sentence = Sentence(question, segmenter)
    parts = _subject(sentence, subjects)
    has_subject = bool(parts)
    sentence.edges |= {at for each in _APART.finditer(sentence.rest) for at in each.span()}
    names = [span for span, _ in sentence.phrases(is_name)]
    for span in (*names, *(each.span() for each in _WHOLE.finditer(sentence.rest))):
        sentence.join(*span)
    parts += take_period(sentence, today)
    parts += take_cues(sentence, has_subject)
    parts += _regions(sentence)
    parts += take_keywords(sentence)
    if search_of(parts).keys() <= {"sort"} and view_of(parts) != "topics":
        return []
    return sorted(parts, key=lambda part: part.start)


def search_of(parts: Iterable[Part]) -> Parameters:
    """Keywords and the values of a list add up. Of two orders, the earliest first wins."""
    search: dict[str, str | list[str]] = {}
    terms: list[str] = []
    for part in parts:
        for name, value in part.search.items():
            if isinstance(value, list):
                search[name] = list(dict.fromkeys([*search.get(name, ()), *value]))
            elif name == "q":
                terms.append(value)
            elif name not in search or part.view:
                search[name] = value
    return ({"q": " ".join(dict.fromkeys(terms))} if terms else {}) | search


def view_of(parts: Iterable[Part]) -> View:
    """The narrowest that is asked for: 梳理各方回应 wants the statements."""
    asked = {part.view for part in parts}
    views: tuple[View, ...] = ("origin", "statements", "topics", "review")
    return next((view for view in views if view in asked), "results")


def _subject(sentence: Sentence, subjects: Mapping[str, Names]) -> list[Part]:
    """A search takes one subject, so any other stays a keyword."""
    named = [(span, id_) for id_, names in subjects.items() for span in _naming(sentence, names)]
    parts: list[Part] = []
    done = 0
    for span, id_ in sorted(named, key=lambda each: (each[0][0], -each[0][1])):
        if span[0] < done:
            continue
        if not parts or parts[0].search["subject"] == id_:
            parts.append(sentence.take(span, {"subject": id_}))
        else:
            sentence.join(*span)
        done = span[1]
    return parts[:1]


def _naming(sentence: Sentence, names: Names) -> Iterator[Span]:
    """A long Chinese name counts wherever jieba cuts. A short one is also part of other words."""
    if any(fold(phrase) in sentence.rest for phrase in names.excluded):
        return
    for name in map(fold, (names.name, *names.aliases)):
        if name in sentence.rest:
            for found in re.finditer(re.escape(name), sentence.rest):
                if (len(name) > 2 and is_chinese(name)) or sentence.edges >= {*found.span()}:
                    yield found.span()


def _regions(sentence: Sentence) -> Iterator[Part]:
    for (start, end), region in sentence.phrases(_region):
        if firm := _AFTER_A_PLACE.match(sentence.rest, end):
            sentence.join(start, firm.end())
        else:
            yield sentence.take((start, end), {"region": [region.label]})


def _region(text: str) -> Region | None:
    """Not 大同 without its 市: the filter would pass over texts that write it so too."""
    try:
        region = region_named(text) if is_chinese(text) else None
    except InputError:
        return None
    return None if region and region.short_is_common and text == fold(region.short) else region
