"""What it means for a keyword to occur in folded text.

Both are brought into one form, in which the keyword occurs exactly where it is a substring. The
engine searches that form, and `Offsets` leads from it back to the original.

A run of Latin letters and a run of digits are each fenced, so that they match only whole: `qh2207`
is in `qh2207_b` and `iphone` in `iphone15`, but `ai` is not in `said`.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from corpus.text.points import code_points
from corpus.text.regional import respelled

# Folding turns control characters into spaces, so no text or keyword can hold these.
FENCE = "\x01"
FIELD_BREAK = "\x02"
# Two characters, so that it is a term of the index.
TITLE_END = "\x03\x03"

_LETTER = "[a-zß-öø-ɏ]"
_CHINESE = "[〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_INVISIBLE = "\u00ad\u034f\u061c\u180e\ufeff" + "".join(
    chr(point)
    for first, last in ((0x200B, 0x200F), (0x202A, 0x202E), (0x2060, 0x2069), (0xFE00, 0xFE0F))
    for point in range(first, last + 1)
)
_OTHER_DOTS = "•‧∙⋅・"

is_chinese = re.compile(f"{_CHINESE}+").fullmatch

# Each pattern begins with a class of characters, which a search finds several times faster.
_RUN = re.compile(f"([0-9{_LETTER[1:-1]}](?:(?<=[0-9])[0-9]*|{_LETTER}*))")
_UNUSUAL = re.compile(f"[{_INVISIBLE}{_OTHER_DOTS}]")
_INVISIBLE_ONE = re.compile(f"[{_INVISIBLE}]")
_INVISIBLES_IN_RUN = re.compile(
    f"[{_INVISIBLE}](?:(?<={_LETTER}.)[{_INVISIBLE}]*(?={_LETTER})"
    f"|(?<=[0-9].)[{_INVISIBLE}]*(?=[0-9]))"
)
_DOT = re.compile(f"[{_OTHER_DOTS}]")
_IDLE_SPACE = re.compile(
    f" (?:(?<={FENCE} )(?={FENCE}|{_CHINESE})|(?<={_CHINESE} )(?={FENCE})|(?<=· )|(?=·))"
)
_IS_VISIBLE = np.ones(0x10000, dtype=bool)
_IS_VISIBLE[code_points(f" \n{FENCE}{_INVISIBLE}")] = False


def fenced(folded: str) -> str:
    """The form in which a keyword occurs in a text exactly when it is a substring of it."""
    return _fenced_plain(_DOT.sub("·", _INVISIBLE_ONE.sub("", folded)))


def _fenced_plain(folded: str) -> str:
    spaced = FENCE.join(_RUN.split(" ".join(folded.split())))
    return _IDLE_SPACE.sub("", spaced).replace(FENCE * 2, FENCE)


def readings(folded: str) -> tuple[str, ...]:
    """The text's form as written and, in the few texts where that differs, as it may be meant.

    Only the second has regional words respelled, and lets a Latin word go on across an invisible
    character. Keeping both lets 著 and 随着 each find 隨著.
    """
    if not folded:
        return ("",)
    written, form_of = folded, _fenced_plain
    if _UNUSUAL.search(folded):
        written, form_of = _INVISIBLES_IN_RUN.sub(" ", folded), fenced
    meant = _meant(folded)
    return (form_of(written),) if written == meant else (form_of(written), form_of(meant))


def _meant(folded: str) -> str:
    # A character that stands alone has no neighbour to say what it means.
    return respelled(folded) if len(folded) > 1 else folded


def unfenced_readings(title: str, *bodies: str) -> set[str]:
    """Chinese characters adjoin in these as in `joint_readings`, and keep their offsets.

    Empty for the few texts in which an invisible character would part them.
    """
    written = joined(title, *bodies)
    if _INVISIBLE_ONE.search(written):
        return set()
    return {written, joined(*map(_meant, (title, *bodies)))}


def joint_readings(title: str, *bodies: str) -> list[str]:
    """The readings of an article's folded parts, as one text."""
    parts = [readings(part) for part in (title, *bodies)]
    return [joined(*(forms[-nth] for forms in parts)) for nth in range(max(map(len, parts)))]


def joined(title: str, *bodies: str) -> str:
    # The last break gives the last character a pair that begins with it.
    return title + TITLE_END + FIELD_BREAK.join(bodies).rstrip(FIELD_BREAK) + FIELD_BREAK


def places(needle: str, form: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Where it occurs, overlaps included: neighbouring Latin words share a fence."""
    while (start := form.find(needle, start, end)) >= 0:
        yield start
        start += 1


class Offsets:
    """From places in a form back to the text. Both hold the same visible characters, in order."""

    def __init__(self, folded: str, form: str) -> None:
        self._folded, self._form = folded, form

    def span(self, start: int, end: int) -> tuple[int, int]:
        in_text, before = self._tables
        return int(in_text[before[start]]), int(in_text[before[end] - 1]) + 1

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        in_text, in_form = (
            _IS_VISIBLE.take(code_points(each), mode="clip") for each in (self._folded, self._form)
        )
        return np.flatnonzero(in_text), np.concatenate(([0], np.cumsum(in_form)))
