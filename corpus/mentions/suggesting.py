"""Phrases for a subject's form to offer, from a sample of the articles that hold its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple

import rjieba

from corpus.article import Article
from corpus.mentions.finding import Span, Text
from corpus.mentions.model import MentionModel
from corpus.mentions.values import Names
from corpus.text.folding import fold

MOST_OFFERED = 10
_LEAST_ARTICLES = 2
_MOST_OCCURRENCES = 20
_REACH = 12
# An excluded phrase hides mentions, so nearly all of its articles must mean something else.
_LEAST_SHARE = 0.8
_FOREIGN_NAME_END = re.compile("·[\u4e00-\u9fff]{2,8}")
_FIRM = "(?:集团|公司|汽车|科技|控股)?"
_OFFICE = re.compile(
    f"{_FIRM}的? ?(?:(?:(?:联合)?创始人|董事长|董事局主席|总裁|首席执行官|ceo)[、兼 ]*)+"
)
_OWNED = re.compile(f"{_FIRM}(?:旗下|子公司)的?“?")
_SHORT_FORM = '(?:(?:以下)?简称|下称)[:“「" ]*([^()”」",]{2,12})'
_IN_BRACKETS = re.compile(rf"{_FIRM} ?\((?:{_SHORT_FORM}|([a-z][a-z &-]{{1,20}})[),])")
_MODEL_NAME = re.compile(" ?[a-z]{1,8}[0-9]{0,3}(?![a-z0-9])")
_PERSON_TAGS = frozenset(("nr", "nrt", "nrfg"))
_PRODUCT_TAGS = _PERSON_TAGS | {"nz", "nt", "eng"}
_BRANCH = re.compile(
    "集团|控股|股份|汽车|科技|银行|证券|保险|航空|电器|电子|影业|音乐|健康|金融|云|"
    "能源|地产|物业|手机|视频|游戏|外卖|物流|快递|乳业|食品|医药|大学"
)


class Phrase(NamedTuple):
    text: str
    articles: int
    """How many of the sample hold it."""


@dataclass(frozen=True)
class Suggestions:
    """The commonest first, and none that the subject has already."""

    excluded: list[Phrase]
    aliases: list[Phrase]


class _Tally:
    def __init__(self) -> None:
        self.holders: dict[str, set[int]] = defaultdict(set)
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, article: int, text: Text, span: Span) -> None:
        phrase = text.folded[span[0] : span[1]]
        self.holders[phrase].add(article)
        self._spellings[phrase][text.as_written(*span)] += 1

    def offered(self, agreeing: set[int], known: set[str], share: float) -> list[Phrase]:
        """Those found mostly in the `agreeing` articles, but for any that a commoner one covers."""
        kept: list[str] = []
        for phrase in sorted(self.holders, key=lambda p: (-len(self.holders[p]), len(p), p)):
            holders = self.holders[phrase]
            is_agreed = len(holders & agreeing) >= max(share * len(holders), _LEAST_ARTICLES)
            if is_agreed and phrase not in known and not any(each in phrase for each in kept):
                kept.append(phrase)
        return [
            Phrase(self._spellings[each].most_common(1)[0][0], len(self.holders[each]))
            for each in kept[:MOST_OFFERED]
        ]


def suggestions(model: MentionModel, names: Names, articles: Sequence[Article]) -> Suggestions:
    """A few hundred articles are enough."""
    texts = [Text(article) for article in articles]
    phrases, aliases = _Tally(), _Tally()
    homonyms, meant = set[int](), set[int]()
    for at, mention in enumerate(model.judge((text, names) for text in texts)):
        if mention is None:
            continue
        (homonyms if mention.role == "other" else meant).add(at)
        for name in texts[at].occurrences(names).counted[:_MOST_OCCURRENCES]:
            for span in _phrases_round(texts[at], name):
                phrases.add(at, texts[at], span)
            for span in _aliases_after(texts[at], name):
                aliases.add(at, texts[at], span)
    known = {fold(each) for each in (names.name, *names.aliases, *names.excluded)}
    likely = aliases.offered(meant, known, share=0.5)
    known |= {fold(each.text) for each in likely}
    return Suggestions(phrases.offered(homonyms, known, _LEAST_SHARE), likely)


class _Word(NamedTuple):
    start: int
    end: int
    tag: str


def _words(text: Text, start: int, end: int) -> list[_Word]:
    tagged = rjieba.tag(text.folded[start:end])
    ends = accumulate(len(word) for word, _ in tagged)
    return [
        _Word(start + end - len(word), start + end, tag)
        for (word, tag), end in zip(tagged, ends, strict=True)
    ]


def _phrases_round(text: Text, name: Span) -> Iterator[Span]:
    """The longer word that holds the name, or else the name with the word on either side."""
    _, first, last = text.part_at(name[0])
    words = _words(text, max(name[0] - _REACH, first), min(name[1] + _REACH, last))
    covering = [word for word in words if word.start < name[1] and word.end > name[0]]
    start, end = covering[0].start, covering[-1].end
    if foreign := _FOREIGN_NAME_END.match(text.folded, end, last):
        surname, *rest = _words(text, end + 1, foreign.end())
        parts = takewhile(lambda word: word.tag in _PERSON_TAGS, rest)
        yield start, max(word.end for word in (surname, *parts))
    elif (start, end) != name:
        yield start, end
    else:
        for word in words:
            is_wording = word.end - word.start > 1 and text.folded[word.start].isalpha()
            if is_wording and (word.end == start or word.start == end):
                yield min(word.start, start), max(word.end, end)


def _aliases_after(text: Text, name: Span) -> Iterator[Span]:
    """Longer forms, products, short names in brackets, subsidiaries and executives."""
    start, end = name
    _, _, last = text.part_at(start)
    if longer := _BRANCH.match(text.folded, end, last) or _MODEL_NAME.match(text.folded, end, last):
        if not _OFFICE.match(longer[0]):
            yield start, longer.end()
    else:
        whole = _words(text, start, min(end + _REACH, last))[0]
        if whole.end > end + 1 and whole.tag in _PRODUCT_TAGS:
            yield start, whole.end
    if bracket := _IN_BRACKETS.match(text.folded, end, last):
        yield bracket.span(1 if bracket[1] else 2)
    if office := _OFFICE.match(text.folded, end, last):
        words = _words(text, office.end(), min(office.end() + _REACH, last))[:2]
        # The segmenter often parts a surname from the given name.
        is_parted = len(words) == 2 and words[0].end - words[0].start == 1
        for word in words[is_parted:][:1]:
            is_whole = word.end - office.end() > 1 and text.folded[word.end] != "·"
            if word.tag in _PRODUCT_TAGS and is_whole:
                yield office.end(), word.end
    if owned := _OWNED.match(text.folded, end, last):
        for word in _words(text, owned.end(), min(owned.end() + _REACH, last))[:1]:
            # 旗下 AI 助手 names nothing.
            if word.tag in _PRODUCT_TAGS and word.end - word.start > 1 + 2 * (word.tag == "eng"):
                yield word.start, word.end
