"""What the reader says about a file, worded for the terminal and for each language of the pages."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Literal

Language = Literal["zh", "en"]

WORDINGS: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
_LONGEST_NAME = 60
_NAMES_SHOWN = 40
_NUMBERED = re.compile(r"^column (\d+)$")


class Message(str):
    """The terminal's wording, which can be asked for the others. `say` makes one."""

    kind: str
    values: Mapping[str, object]


class Names(tuple[str, ...]):
    def __str__(self) -> str:
        return ", ".join(map(repr, self))


def say(kind: str, /, **values: object) -> Message:
    message = Message(WORDINGS[kind]["terminal"].format_map(values))
    message.kind, message.values = kind, values
    return message


def worded(message: str, language: Language | None) -> str:
    """For a page, which has controls where the terminal has flags. None is the terminal."""
    if language is None or not isinstance(message, Message):
        return str(message)
    wordings = WORDINGS[message.kind]
    values = dict(message.values)
    for name, value in values.items():
        if isinstance(value, Message):
            values[name] = worded(value, language)
        elif isinstance(value, Names) and language == "zh":
            values[name] = "、".join(f"“{column_name(each, language)}”" for each in value)
        elif name == "column":
            values[name] = column_name(str(value), language)
    return wordings.get(language, wordings["terminal"]).format_map(values)


def column_name(column: str, language: Language | None) -> str:
    """A column without a heading goes by its number."""
    return _NUMBERED.sub(r"第 \1 列", column) if language == "zh" else column


def cause_of(error: Exception) -> str:
    """Unlike `str`, it leaves a `Message` what it is."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def field_at_fault(message: str) -> str | None:
    if not isinstance(message, Message):
        return None
    field = message.values.get("field")
    return field.kind if isinstance(field, Message) else WORDINGS[message.kind].get("field")


def listed(columns: Iterable[str]) -> Names:
    return Names(column[:_LONGEST_NAME] for column in islice(columns, _NAMES_SHOWN))
