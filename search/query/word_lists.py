"""Lists of words as people type and paste them."""

import re
from collections.abc import Iterable, Iterator

from corpus.text.keywords import has_chinese

_QUOTES = [tuple(pair) for pair in ('""', "“”", "「」", "『』", "‘’", "''", "＂＂", "””", "““")]
_SIGNS = r",，、;；|｜\t\r\n"
_OPENING = "".join(pair[0] for pair in _QUOTES)
# Quotes count around a whole word only: not in McDonald's, nor in “天才少年”计划.
_QUOTED = re.compile(
    rf"((?<![^\s{_SIGNS}(（”」』])(?:"
    + "|".join(f"{left}[^{left}{right}\r\n]*{right}" for left, right in _QUOTES)
    + rf")(?![^\s{_SIGNS})）。{_OPENING}]))"
)
_SIGN = re.compile(rf"(?!, ?(?i:inc|ltd|llc)\b)[{_SIGNS}]")
_SEPARATOR = re.compile(
    rf"{_SIGN.pattern}|[。\u3000]|(?<!\S)(?:OR|/)(?!\S)| {{2}}|(?<=[一-鿿])[/／](?=[一-鿿])"
)
# Nobody watches these alone: they belong to a name such as 小米 15 or 维生素 C.
_TOO_SLIGHT = re.compile(r"[0-9.]{1,3}|[A-Za-z]")


def words_of(text: str) -> list[str]:
    """Each once. A space parts words beside Chinese, and not within Blue Harbour or quotes."""
    words: list[str] = []
    for at, piece in enumerate(_QUOTED.split(text)):
        if at % 2:
            words.append(piece[1:-1].strip())
        else:
            words += (_bare(word) for part in _SEPARATOR.split(piece) for word in _spaced(part))
    return list(dict.fromkeys(filter(None, words)))


def parted(text: str) -> list[str]:
    """At the signs that part every list, and nowhere else."""
    return [*filter(None, map(str.strip, _SIGN.split(text)))]


def with_parts(names: Iterable[str]) -> tuple[str, ...]:
    """云溪日报、新华社 may be a joint byline or a list, and a monitor must miss neither."""
    return tuple(dict.fromkeys(each for name in names for each in (name, *parted(name))))


def text_of(words: Iterable[str]) -> str:
    """What `words_of` reads back as these words."""
    return "、".join(map(_protected, words))


def _protected(word: str) -> str:
    spellings = [f"{left}{word}{right}" for left, right in _QUOTES if not {left, right} & {*word}]
    # Bare, a quotation mark could pair up with one in the next word.
    spellings.insert(len(spellings) if set(word) & set(_OPENING) else 0, word)
    return next((each for each in spellings if words_of(each) == [word]), word)


def _spaced(part: str) -> Iterator[str]:
    word = ""
    for piece in part.split():
        is_slight = _TOO_SLIGHT.fullmatch(piece) or _TOO_SLIGHT.fullmatch(word)
        if word and not is_slight and has_chinese(word + piece[0]):
            yield word
            word = ""
        word = f"{word} {piece}".lstrip()
    yield word


def _bare(word: str) -> str:
    """Without half a pair, such as a pasted (停水|断水) leaves on each word."""
    for pair in ("()", "（）", '""', "“”"):
        if sum(character in pair for character in word) % 2:
            word = word.strip(pair)
    return word.strip()
