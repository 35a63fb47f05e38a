"""Error messages in Chinese.

A message is recognised by its English wording, since many reach a page from a record, long after
they were raised: a job's last error, a source's, a delivery's.
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import Formatter

from indexer.files.messages import WORDINGS

IN_CHINESE: dict[str, str] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
_LONGEST = 3_000
# A job names what failed, and a file's reader names the place.
_WITH_PLACE = re.compile(r"(.{1,300}?): (.+)", re.DOTALL)
_BETWEEN_FAILURES = re.compile(r"(?<=\.); ")
# A message may quote another, but what a user typed must not lead on without end.
_DEEPEST = 4


@dataclass(frozen=True)
class _Wording:
    pieces: tuple[str, ...]
    """The English between the values."""
    names: tuple[str, ...]
    chinese: str

    @classmethod
    def of(cls, english: str, chinese: str) -> "_Wording":
        parts = list(Formatter().parse(english))
        names = [name or str(n) for n, (_, name, _, _) in enumerate(parts) if name is not None]
        pieces = [text for text, *_ in parts] + [""] * (len(names) == len(parts))
        return cls(tuple(pieces), tuple(names), chinese)

    def translated(self, message: str, depth: int) -> str | None:
        first, *middle, last = self.pieces if self.names else (*self.pieces, "")
        if not (message.startswith(first) and message.endswith(last)):
            return None
        rest, values = message[len(first) : len(message) - len(last)], []
        for piece in middle:
            value, found, rest = rest.partition(piece) if piece else ("", " ", rest)
            if not found:
                return None
            values.append(value)
        if not self.names:
            return None if rest else self.chinese
        named = dict(zip(self.names, [*values, rest], strict=True))
        return "".join(
            text + (_known(named[name], depth + 1) or named[name] if name else "")
            for text, name, _, _ in Formatter().parse(self.chinese)
        )


_OF_FILES = {each["terminal"]: each["zh"] for each in WORDINGS.values() if "zh" in each}
# The wording that says the most is tried first. One that is nearly all values would fit anything.
_WORDINGS = sorted(
    (
        wording
        for english, chinese in (_OF_FILES | IN_CHINESE).items()
        if re.search("[A-Za-z]{2}", "".join((wording := _Wording.of(english, chinese)).pieces))
    ),
    key=lambda wording: -len("".join(wording.pieces)),
)


def in_chinese(message: str) -> str | None:
    """None for a message that is not ours, such as a library's."""
    if len(message) > _LONGEST:
        return None
    failures = _BETWEEN_FAILURES.split(message)
    each_one = [_placed(each, 0) for each in failures]
    if len(failures) == 1 or not all(each_one[:2]):
        return _placed(message, 0)
    return " ".join(chinese or english for chinese, english in zip(each_one, failures, strict=True))


def _placed(message: str, depth: int) -> str | None:
    if known := _known(message, depth):
        return known
    placed = _WITH_PLACE.fullmatch(message) if depth < _DEEPEST else None
    inner = _placed(placed[2], depth + 1) if placed else None
    return f"{placed[1]}：{inner}" if placed and inner else None


def _known(message: str, depth: int) -> str | None:
    if depth > _DEEPEST:
        return None
    return next(filter(None, (each.translated(message, depth) for each in _WORDINGS)), None)
