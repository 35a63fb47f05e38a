"""What the model sees of a mention: the title and a few passages, with the name masked.

Words are known only by their hashes, so the weights hold no text. A change here needs new weights.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log1p
from typing import NamedTuple
from zlib import crc32

import numpy as np
import rjieba
from numpy.typing import NDArray

from corpus.mentions.cues import CUE, KIND_OF_CUE, KINDS, TROUBLE
from corpus.mentions.finding import Span, Text
from corpus.text.keywords import rarities_of
from corpus.text.points import code_points

Numbers = NDArray[np.float32]
Indexes = NDArray[np.int64]

MASK = "\ue000"
_BREAK = "\ue001"
_TAGS = "? x n v nr ns nt nz nrt nrfg eng m q d p c uj ul r a ad vn t f j l i b s zg ng vg u k"
_TAG_NUMBER = {tag: number for number, tag in enumerate(_TAGS.split())}
TAGS = len(_TAG_NUMBER)
CLAUSE, SENTENCE, BEYOND = range(3)
"""How closely a word goes with a name: they share a clause, a sentence or only a passage."""

_TITLE_CHARS = 80
_BEFORE, _AFTER = 45, 65
_MOST_PASSAGES = 4
_MOST_SEARCHED = 40
_CUT_REACH = 10
_SIGN_CHARS = 20_000
_CLAUSE_ENDS = frozenset(",:")
_SENTENCE_ENDS = frozenset(f"。!?;|丨\n{_BREAK}")
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_DIGEST_TITLE = re.compile("[早晚日周快]报|[早晚]知道|要闻|盘点|汇总|一周|速览|快讯|联播|[8八]点")
_ITEM = re.compile(r"\n ?(?:[0-9]{1,2}[.、]|[一二三四五六七八九十]、|[【•·])")
_CREDIT = re.compile("来源|作者|编辑|记者|公众号|关注|下载|客户端|转载|版权|供图|摄")
_KIND_OF_BODY = re.compile(
    "公司|集团|控股|股份|汽车|科技|银行|航空|证券|旗下|官方|方面|董事|总裁|创始|ceo|发言人|品牌"
)


class Passage(NamedTuple):
    """Of `Text.folded`, with the occurrences of the name in it."""

    start: int
    end: int
    names: list[Span]


@dataclass(frozen=True, eq=False)
class Reading:
    passages: list[Passage]
    """The title comes first, though it may be empty or lack the name."""
    characters: NDArray[np.uint32]
    lengths: Indexes
    """Of each word in `characters`. The arrays that follow also have an entry for each word."""
    words: Indexes
    tags: Indexes
    cues: Indexes
    """A kind of cue plus one, or zero."""
    passage: Indexes
    distance: Indexes
    """In words from the name that it goes with most closely: negative before it, zero for it."""
    closeness: Indexes
    signs: Numbers
    """Facts about the whole article, and about the name as a word."""
    spellings: Indexes
    """For each occurrence, two keys: the name, and the word that the segmenter finds there."""


def reading_of(text: Text, names: Sequence[Span]) -> Reading:
    passages = _passages(text, names)
    words: list[str] = []
    tags: list[str] = []
    sizes, cuts = [], []
    for start, end, spans in passages:
        first = len(words)
        for name_start, name_end in (*spans, (end, end)):
            piece = without_numbers(text.folded[start:name_start]).replace(MASK, " ")
            for word, tag in rjieba.tag(piece):
                if word != " ":
                    words.append(word)
                    tags.append(tag)
            if name_start < name_end:
                cuts.append(_cut_round(text, name_start, name_end))
                words.append(MASK)
                tags.append(cuts[-1].tag)
            start = name_end
        words.append(_BREAK)
        tags.append("x")
        sizes.append(len(words) - first)

    keys, cues = np.array([_key_and_cue(word) for word in words]).T
    passage = np.arange(len(passages)).repeat(sizes)
    distance, closeness = _relations(words, passage)
    signs = [
        *_signs_of_place(text, names),
        *_signs_of_name(cuts),
        *_signs_of_company(text, names[:_MOST_SEARCHED]),
        *_signs_of_cues(cues, distance, closeness, passage),
    ]
    return Reading(
        passages,
        code_points("".join(words)),
        np.array([len(word) for word in words]),
        keys,
        np.array([_TAG_NUMBER.get(tag, 0) for tag in tags]),
        cues,
        passage,
        distance,
        closeness,
        np.array(signs, dtype=np.float32),
        np.array([cut.spellings for cut in cuts]),
    )


def without_numbers(folded: str) -> str:
    return _DIGITS.sub("0", folded)


def key_of_word(word: str) -> int:
    return crc32(word.encode(errors="replace"))


@lru_cache(maxsize=2**15)
def _key_and_cue(word: str) -> tuple[int, int]:
    cue = CUE.search(word)
    return key_of_word(word), KIND_OF_CUE[cue[0]] + 1 if cue else 0


def _passages(text: Text, names: Sequence[Span]) -> list[Passage]:
    """The title, the first two occurrences in the body, those nearest to trouble, and the last."""
    in_body = names[bisect_left(names, (text.body_start, 0)) :]
    title_start = 0 if len(in_body) == len(names) else max(names[0][1] - _TITLE_CHARS, 0)
    windows = [(title_start, min(title_start + _TITLE_CHARS, text.title_end))]

    def troubles(name: Span) -> int:
        return len(TROUBLE.findall(text.folded, max(name[0] - 25, 0), name[1] + 40))

    troubled = sorted(filter(troubles, in_body[2:_MOST_SEARCHED]), key=troubles, reverse=True)
    chosen = list(dict.fromkeys([*in_body[:2], *troubled[:2], *in_body[-1:]]))[:_MOST_PASSAGES]
    for start, end in sorted(chosen):
        _, first, last = text.part_at(start)
        start, end = max(start - _BEFORE, first), min(end + _AFTER, last)
        if len(windows) > 1 and start <= windows[-1][1]:
            start = windows.pop()[0]
        windows.append((start, end))
    if not in_body:
        _, first, last = text.part_at(text.body_start)
        windows.append((first, min(first + _BEFORE + _AFTER, last)))

    passages: list[Passage] = []
    for start, end in windows:
        held = list(names[bisect_left(names, (start, 0)) : bisect_left(names, (end, 0))])
        if not passages and len(in_body) < len(names) and not held:
            start, held = names[0][0], [names[0]]  # A name that is longer than the window.
        passages.append(Passage(start, max(end, held[-1][1]) if held else end, held))
    return passages


def _relations(words: Sequence[str], passage: Indexes) -> tuple[Indexes, Indexes]:
    sentence = np.cumsum([word in _SENTENCE_ENDS for word in words])
    clause = sentence + np.cumsum([word in _CLAUSE_ENDS for word in words])
    names = np.flatnonzero([word == MASK for word in words])
    everywhere = np.arange(len(words))
    offsets = everywhere[:, None] - names
    apart = sum(each[:, None] != each[names] for each in (clause, sentence, passage))
    nearest = (apart * len(words) + abs(offsets)).argmin(axis=1)
    distance, closeness = offsets[everywhere, nearest], np.asarray(apart)[everywhere, nearest]
    return np.where(closeness > BEYOND, 99, distance), np.minimum(closeness, BEYOND)


class _Cut(NamedTuple):
    """How the segmenter treats one occurrence, when it is not told of the name."""

    tag: str
    spellings: tuple[int, int]
    signs: list[float]


def _cut_round(text: Text, start: int, end: int) -> _Cut:
    _, first, last = text.part_at(start)
    place = max(start - _CUT_REACH, first)
    covering = []
    for word, tag in rjieba.tag(text.folded[place : min(end + _CUT_REACH, last)]):
        if place < end and place + len(word) > start:
            covering.append((place, word, tag))
        place += len(word)
    name, whole = text.folded[start:end], "".join(word for _, word, _ in covering)
    left = start - covering[0][0]
    right = len(whole) - len(name) - left
    _, longest, tag = max(covering, key=lambda each: len(each[1]))
    is_inside = len(covering) == 1 and whole != name
    before, after = text.folded[max(start - 4, 0) : start], text.folded[end : end + 5]
    signs = [
        left > 0,
        right > 0,
        is_inside,
        is_inside and rjieba.has_word(whole),
        len(covering) > 1,
        len(covering) > 1 and whole != name,
        whole == name,
        log1p(rjieba.suggest_freq(longest)) / 8 * (whole != name),
        "·" in before[-1:] + after[:1],
        "、" in before[-1:] + after[:1],
        bool(_KIND_OF_BODY.search(after)),
        not before[-1:].isalnum(),
        not after[:1].isalnum(),
        *_signs_of_word(name),
    ]
    return _Cut(tag, (key_of_word(name), key_of_word(longest)), signs)


@lru_cache(maxsize=1024)
def _signs_of_word(name: str) -> tuple[float, ...]:
    """How likely the name is to be an everyday word, or to come about by chance."""
    tags = [tag for _, tag in rjieba.tag(name)]
    is_word = rjieba.has_word(name)
    commonness = [log1p(rjieba.suggest_freq(each)) / 10 for each in (name[0], name[-1])]
    return (
        name.isascii(),
        *(not name.isascii() and min(len(name), 4) == length for length in (2, 3, 4)),
        is_word,
        is_word * log1p(rjieba.suggest_freq(name)) / 8,
        rarities_of([name])[0] / 6 - 1.5,
        len(tags) > 1,
        *(tags == [tag] for tag in ("n", "nr", "ns", "nz", "nt", "nrt", "j")),
        len(tags) == 1 and tags[0][0] in "vadbilmt",
        min(commonness),
        max(commonness),
    )


def _signs_of_name(cuts: Sequence[_Cut]) -> list[float]:
    signs = np.array([cut.signs for cut in cuts], dtype=np.float32)
    return [*signs.mean(axis=0).tolist(), *signs.max(axis=0)[:13].tolist()]


def _signs_of_company(text: Text, names: Sequence[Span]) -> list[float]:
    """A name stands beside many different characters, and a piece of another name does not."""
    before = {text.folded[start - 1] if start else "" for start, _ in names}
    after = {text.folded[end] for _, end in names}
    as_body = sum(bool(_KIND_OF_BODY.search(text.folded, end, end + 4)) for _, end in names)
    return [
        *(log1p(len(side) - 1) for side in (before, after)),
        *(len(side) == 1 and len(names) > 1 for side in (before, after)),
        log1p(as_body),
    ]


def _signs_of_place(text: Text, names: Sequence[Span]) -> list[float]:
    title = text.folded[: text.title_end]
    body = text.folded[text.body_start : text.body_start + _SIGN_CHARS]
    length = len(text.folded) - text.body_start
    in_title = [start for start, _ in names if start < text.body_start]
    places = [start - text.body_start for start, _ in names[len(in_title) :]]
    first, last = (places[0], places[-1]) if places else (length, length)
    title_items = len(re.findall("[;|丨/]", title))
    line_start = body.rfind("\n", 0, first) + 1
    near = body[max(first - 40, 0) : first + 40]
    return [
        bool(in_title),
        bool(in_title) and in_title[0] == 0,
        bool(in_title) and in_title[0] < 8,
        in_title[0] / len(title) if in_title else 0,
        bool(in_title) and title_items > 0,
        bool(in_title) and ":" in title[in_title[0] : in_title[0] + 10],
        bool(in_title) and ":" in title[: in_title[0]],
        not title.strip(),
        min(len(title), 80) / 40,
        min(title_items, 3) / 2,
        min(title.count("、"), 3) / 2,
        bool(_DIGEST_TITLE.search(title)),
        log1p(len(_ITEM.findall(body))) / 2,
        log1p(min(length, _SIGN_CHARS)) / 2 - 3,
        log1p(body.count("\n")) / 3,
        *(len(places) >= least for least in (1, 2, 3, 5, 9)),
        log1p(min(len(places), 100)) / 2,
        log1p(min(1000 * len(places) / (length + 50), 50)) / 2,
        first / length,
        last / length,
        (last - first) / length,
        log1p(min(first, _SIGN_CHARS)) / 4,
        log1p(min(length - last, _SIGN_CHARS)) / 4,
        *(bool(places) and first < reach for reach in (15, 60, 200)),
        len({5 * place // length for place in places}) / 3,
        bool(places) and first - line_start < 6,
        len(places) > 1 and places[1] - first < 80,
        min(near.count("、"), 6) / 3,
        bool(_CREDIT.search(near)),
    ]


def _signs_of_cues(
    cues: Indexes, distance: Indexes, closeness: Indexes, passage: Indexes
) -> list[float]:
    """Which kinds of cue occur in the title, in the name's clause and sentence, and anywhere."""
    own = closeness == CLAUSE
    zones = (passage == 0, own & (distance < 0), own & (distance > 0), closeness <= SENTENCE, ...)
    counts = np.array([np.bincount(cues[zone], minlength=KINDS + 1)[1:] for zone in zones])
    signs: list[float] = (np.log1p(counts) / 1.5).ravel().tolist()
    return signs
