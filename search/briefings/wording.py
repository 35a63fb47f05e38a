"""Phrases, figures and dates in a briefing's language."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from string import Formatter

from search.briefings.blocks import Line, Run, run, text_of
from search.briefings.contents import Counted, Language
from search.briefings.periods import BriefingPeriod

PHRASES: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)


@dataclass(frozen=True)
class Wording:
    language: Language
    year: int
    """Dates in it go without their year."""

    def __call__(self, key: str, **values: str | Line) -> list[Run]:
        """The phrase, in which each value keeps its link."""
        line = []
        for text, name, _, _ in Formatter().parse(PHRASES[key][self.language]):
            value = values[name] if name else ()
            line += [run(text), *([run(value)] if isinstance(value, str) else value)]
        return [each for each in line if each.text]

    def text(self, key: str, **values: str) -> str:
        return text_of(self(key, **values))

    def joined(self, between: str, lines: Iterable[Line]) -> list[Run]:
        line: list[Run] = []
        for each in filter(None, lines):
            line += [*(self(between) if line else ()), *each]
        return line

    def figure(self, unit: str, number: int, link: str) -> list[Run]:
        if self.language == "en" and number == 1:
            return [run(PHRASES[unit]["one"], link)]
        return [run(self.text(unit, n=f"{number:,}"), link)]

    def articles(self, counted: Counted) -> list[Run]:
        return self.figure("articles", counted.articles, counted.link)

    def calendar(self, key: str, at: datetime) -> str:
        parts = {"y": at.year, "m": at.month, "d": at.day, "h": at.hour, "month": f"{at:%b}"}
        return self.text(key, **{name: str(each) for name, each in parts.items()})

    def moment(self, at: datetime, date_only: bool = False, with_year: bool = False) -> str:
        day = self.calendar("date" if with_year or at.year != self.year else "day", at)
        return day if date_only else f"{day}{self.text('gap')}{at:%H:%M}"

    def period(self, period: BriefingPeriod) -> str:
        days = period.is_whole_days
        start, end = period.first, period.last if days else period.end
        first = self.moment(start, days, with_year=True)
        if days and start.date() == end.date():
            return first
        with_year = self.language == "en" or start.year != end.year
        return self.text("range", first=first, last=self.moment(end, days, with_year))


def percent(part: int, whole: int) -> str:
    """Only none is 0% and only all is 100%."""
    if not whole:
        return "—"
    share = 100 * part / whole
    if 0 < share < 0.05:
        return "<0.1%"
    return ">99.9%" if 99.95 <= share < 100 else f"{share:,.1f}%".replace(".0%", "%")


def change(now: int, before: int) -> str:
    sign = "" if now == before or not before else "+" if now > before else "−"
    return sign + percent(abs(now - before), before)
