"""The reader's language, and how a page words things in it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from fastapi import Request
from pydantic_core import ErrorDetails

from phrases import LANGUAGES, Language, catalogue, translate, worded
from phrases.fields import raised_in
from search.query.criteria import CHOICES
from workbench.problems import Problem

LANGUAGE_COOKIE = "tingchao_language"
# The sections in which a field's label may stand under its name.
_LABELLED = ("parameter", "monitor", "filter", "alerts", "triage", "users")


@dataclass(frozen=True)
class Translator:
    language: Language
    subject_names: Callable[[], Mapping[str, str]] = dict
    """By id. Asked for only where a page names a subject."""

    def __call__(self, key: str, **values: object) -> str:
        shown = {name: f"{v:,}" if isinstance(v, int) else v for name, v in values.items()}
        return translate(key, self.language, **shown)

    def said(self, message: str) -> str:
        """An error or a remark. One that is no phrase stays as it is."""
        return worded(message, self.language)

    def explained(self, problem: Problem) -> str:
        """What is wrong, naming a field by its label where the fault lies in one."""
        sentences = map(self._fault, problem.faults)
        return " ".join(dict.fromkeys(sentences)) or self.said(problem.detail)

    def _fault(self, fault: ErrorDetails) -> str:
        if fault["type"] == "value_error":
            return self.said(raised_in(fault))
        name = next((each for each in reversed(fault["loc"]) if isinstance(each, str)), "")
        kind, label = f"fault.{fault['type']}", self.label_of(name)
        return self(
            kind if kind in catalogue() else "fault.other", field=label, **fault.get("ctx", {})
        )

    def label_of(self, field: str, sections: Iterable[str] = _LABELLED) -> str:
        keys = (f"{each}.{field}" for each in sections)
        return next((self(key) for key in keys if _is_label(key)), field)

    def value_of(self, field: str, value: object) -> str:
        """A record's value as its form shows it."""
        match field, value:
            case _, str() if field in (*CHOICES, "role") and f"{field}.{value}" in catalogue():
                return self(f"{field}.{value}")
            case "subject", str(id_) if id_:
                return self.subject_names().get(id_, id_)
            case "weekday", int(day) if 1 <= day <= 7:
                return self("briefing.weekdays").split()[day - 1]
            case "language", "zh" | "en":
                return "中文" if value == "zh" else "English"
            case "at" | "quiet_from" | "quiet_until", str(time):
                return time[:5]
        return str(value)

    def who(self, name: str) -> str:
        """A caller's name. Those who are not users have one in each language."""
        return self(key) if (key := f"caller.{name}") in catalogue() else name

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
    return key in catalogue() and "{" not in catalogue()[key]["en"]
