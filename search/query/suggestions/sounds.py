"""Keywords that sound the same, as an input method offers them for the same keys."""

import re
from collections.abc import Iterator
from functools import cache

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
