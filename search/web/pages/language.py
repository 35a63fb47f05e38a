"""The languages of the pages.

Every phrase is in `messages/`, in Chinese and English. `one` is the English for n = 1.
"""

import tomllib
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import get_args

from fastapi import Request
from pydantic_core import ErrorDetails

from indexer.files.messages import Language
from search.web.pages.complaints import in_chinese
from search.web.problems import Problem

LANGUAGES: tuple[Language, ...] = get_args(Language)
LANGUAGE_COOKIE = "tingchao_language"
# The sections in which a field's label may stand under its name.
_LABELLED = ("parameter", "monitor", "filter", "alerts", "triage", "users")

MESSAGES: dict[str, dict[str, str]] = {
    f"{section}.{name}": wordings
    for file in sorted(Path(__file__).with_name("messages").glob("*.toml"))
    for section, phrases in tomllib.loads(file.read_text(encoding="utf-8")).items()
    for name, wordings in phrases.items()
}


@dataclass(frozen=True)
class Translator:
    language: str

    def __call__(self, key: str, **values: object) -> str:
        wordings = MESSAGES[key]
        wording = wordings[self.language]
        if self.language == "en" and values.get("n") == 1:
            wording = wordings.get("one", wording)
        return wording.format_map(
            {name: f"{each:,}" if isinstance(each, int) else each for name, each in values.items()}
        )

    def said(self, message: str) -> str:
        """An error message. One with no translation stays as it is."""
        return (in_chinese(message) if self.language == "zh" else None) or message

    def explained(self, problem: Problem) -> str:
        """What is wrong, naming a field by its label where the fault lies in one."""
        sentences = map(self._fault, problem.faults)
        return " ".join(dict.fromkeys(sentences)) or self.said(problem.detail)

    def _fault(self, fault: ErrorDetails) -> str:
        if fault["type"] == "value_error":
            return self.said(fault["msg"].removeprefix("Value error, "))
        name = next((each for each in reversed(fault["loc"]) if isinstance(each, str)), "")
        labels = (f"{section}.{name}" for section in _LABELLED)
        label = next((self(key) for key in labels if _is_label(key)), name)
        kind = f"fault.{fault['type']}"
        return self(
            kind if kind in MESSAGES else "fault.other", field=label, **fault.get("ctx", {})
        )

    def who(self, name: str) -> str:
        """A caller's name. Those who are not users have one in each language."""
        return self(key) if (key := f"caller.{name}") in MESSAGES else name

    def duration(self, span: timedelta) -> str:
        """In the largest unit that still gives a telling number."""
        minutes = int(span.total_seconds() // 60)
        if minutes < 120:
            return self("time.minutes", n=minutes)
        if minutes < 48 * 60:
            return self("time.hours", n=minutes // 60)
        return self("time.days", n=span.days)


def language_of(request: Request) -> Language:
    choices = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE))
    return next((known for each in choices for known in LANGUAGES if known == each), LANGUAGES[0])


def _is_label(key: str) -> bool:
    return key in MESSAGES and "{" not in MESSAGES[key]["en"]
