"""Other readings of a query: of its signs, of a sentence, and of keywords that sound the same.

`search.paging.suggesting` tries them.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations
from math import prod
from typing import Literal, NamedTuple

from corpus.questions.keywords import FILLER_WORDS
from corpus.text.folding import fold
from corpus.text.words import Segmenter
from search.query.doubts import Code, doubts_about, wholly_mended
from search.query.fields import FIELDS
from search.query.tokens import tokens_of

Reason = Literal[
    "operator",
    "exclusion",
    "separator",
    "field",
    "unquoted",
    "same_sound",
    "keywords",
    "fewer_keywords",
    "filter",
]

_REASONS: dict[Code, Reason] = {
    **dict.fromkeys(("operator", "brackets", "precedence"), "operator"),
    **dict.fromkeys(("exclusion", "none", "negative"), "exclusion"),
    **dict.fromkeys(("separator", "all", "any", "field_list"), "separator"),
    **dict.fromkeys(("field", "no_field", "tone"), "field"),
    "quotes": "unquoted",
    "sign": "keywords",
}
# No doubt is raised about it, since Latin names have it too.
_LATIN_HYPHEN = re.compile(r"(?<=[A-Za-z])-(?=[A-Za-z])")


class Rewrite(NamedTuple):
    q: str
    reason: Reason


def rewrites_of(query: str) -> list[Rewrite]:
    """Some may not parse."""
    found: dict[str, Reason] = {}
    for doubt in doubts_about(query):
        found.setdefault(doubt.q or "", _REASONS[doubt.code])
    if found:
        found.setdefault(wholly_mended(query) or "", next(iter(found.values())))
    for rewrite in _other_readings(query):
        found.setdefault(*rewrite)
    return [Rewrite(*each) for each in found.items() if each[0] not in ("", query)]


def replaced(query: str, texts: Mapping[int | None, str]) -> str:
    """The query with other text for the tokens that start at these places."""
    tokens = list(tokens_of(query))
    result, done = "", 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = texts.get(token.start_pos, token)
        is_bound = before and before.type in ("_NOT", "_TITLE", "_EITHER") and " " in text
        if text != token and (is_bound or ("|" in text and len(tokens) > 1)):
            text = f"({text})"
        result, done = result + query[done : token.start_pos] + text, token.end_pos or 0
    return result.strip()


def _other_readings(query: str) -> Iterator[Rewrite]:
    for token in tokens_of(query):
        name, colon, value = fold(token).partition(":")
        if token.type == "PHRASE":
            yield Rewrite(replaced(query, {token.start_pos: token[1:-1]}), "unquoted")
        elif token.type == "KEYWORD" and colon and name in FIELDS:
            if value and FIELDS[name] not in ("content", "tone"):
                partial = f"{token[: len(name) + 1]}*{token[len(name) + 1 :].strip('*')}*"
                yield Rewrite(replaced(query, {token.start_pos: partial}), "field")
        elif token.type == "KEYWORD" and _LATIN_HYPHEN.search(token):
            excluding = _LATIN_HYPHEN.sub(" -", token)
            yield Rewrite(replaced(query, {token.start_pos: excluding}), "exclusion")


MAX_WORDS = 8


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


# Many speakers, and so their input methods, do not tell these apart: zh and z, ing and in.
_BLURRED = re.compile(r"(?<=^[zcs])h|(?<=[ei]n)g$")


def sounding_like(keyword: str) -> Iterator[str]:
    """The folded keyword with one of its characters replaced."""
    for at, character in enumerate(keyword):
        others = {each for sound in _sounds(character) for each in _characters().get(sound, "")}
        for other in sorted(others - {character}):
            yield keyword[:at] + other + keyword[at + 1 :]


def _sounds(character: str) -> set[str]:
    """Its two commonest readings, without tones."""
    from pypinyin import Style, pinyin  # Slow to load, and only an empty page needs it.

    readings = pinyin(character, Style.NORMAL, heteronym=True, errors="ignore")
    return {_BLURRED.sub("", reading) for each in readings for reading in each[:2]}


@cache
def _characters() -> dict[str, str]:
    """The 6,763 everyday characters of GB 2312, by sound."""
    everyday = "".join(map(chr, range(0x4E00, 0x9FA6))).encode("gb2312", "ignore").decode("gb2312")
    by_sound: dict[str, str] = {}
    for character in everyday:
        for sound in _sounds(character):
            by_sound[sound] = by_sound.get(sound, "") + character
    return by_sound
