"""Everything that Tingchao says, in Chinese and English.

An entry of `catalogue/` has a code, `section.name`, and these wordings:

- `zh` and `en`, whose `{blanks}` take values as in `str.format`;
- `one`, the English for n = 1;
- `terminal`, for commands and the API, where they name a flag and a page names a control.
"""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal, Self, get_args

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


class Phrase(str):
    """The text that commands, logs and the API show, which `worded` gives in any language."""

    wordings: Mapping[Language, str]
    code: str | None = None
    """None where it was edited, joined or read from a record."""
    values: Mapping[str, object] = {}

    @classmethod
    def of(cls, word: Callable[[Language | None], str]) -> Self:
        """`word` gives it in a language, or with None for the terminal."""
        phrase = cls(word(None))
        phrase.wordings = {language: word(language) for language in LANGUAGES}
        return phrase

    def __str__(self) -> str:
        """Itself, so that `str(error)` is still the phrase that was raised."""
        return self


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return {
        f"{section}.{name}": wordings
        for file in sorted(Path(__file__).with_name("catalogue").glob("*.toml"))
        for section, entries in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for name, wordings in entries.items()
    }


def say(code: str, /, **values: object) -> Phrase:
    """For a reader whose language is not known yet. A value may be a phrase or an error."""
    values = {name: str(v) if isinstance(v, Exception) else v for name, v in values.items()}
    phrase = Phrase.of(lambda language: translate(code, language, **values))
    phrase.code, phrase.values = code, values
    return phrase


def translate(code: str, language: Language | None, /, **values: object) -> str:
    """In one language. None is the terminal."""
    filled = {name: worded(v, language) if isinstance(v, str) else v for name, v in values.items()}
    return template(code, language, is_one=values.get("n") in (1, "1")).format_map(filled)


def template(code: str, language: Language | None, is_one: bool = False) -> str:
    wordings = catalogue()[code]
    if language != "zh" and is_one and "one" in wordings:
        return wordings["one"]
    return wordings.get(language or "terminal", wordings["en"])


def worded(text: str, language: Language | None) -> str:
    """Text that is no phrase, such as a library's message, stays as it is."""
    return text.wordings[language] if language and isinstance(text, Phrase) else text


def edited(text: str, edit: Callable[[str], str]) -> Phrase:
    """The same edit in every language. A slice or an f-string would leave only the English."""
    return Phrase.of(lambda language: edit(worded(text, language)))


def joined(between: str, texts: Iterable[str]) -> Phrase:
    """`between` is the code of what separates them."""
    parts = list(texts)
    return Phrase.of(
        lambda language: translate(between, language).join(worded(p, language) for p in parts)
    )


def placed(place: object, text: object) -> Phrase:
    """Names what a phrase or an error is about, such as a file or a monitor."""
    return say("joint.placed", place=place, text=text)
