"""Phrases, figures and dates in a document's language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from string import Formatter
from typing import ClassVar

from monitoring.documents.blocks import (
    TONE_COLOURS,
    Chart,
    Line,
    Paragraph,
    Run,
    Series,
    Table,
    run,
    text_of,
)
from monitoring.documents.figures import Counted, Trend
from phrases import Language, catalogue, template

LEAST_BASE = 30
"""Of fewer articles, a percentage is chance: one more would move it by over three points."""

_HAN_NUMERALS = "一二三四五六七八九"


@dataclass(frozen=True)
class Wording:
    SECTION: ClassVar[str]
    """Of the catalogue. What it lacks is in `document_text`."""

    language: Language
    year: int
    """Dates in it go without their year."""

    def __call__(self, key: str, **values: str | Line) -> list[Run]:
        """The phrase, in which each value keeps its link."""
        line = []
        for text, name, _, _ in Formatter().parse(self._template(key)):
            value = values[name] if name else ()
            line += [run(text), *([run(value)] if isinstance(value, str) else value)]
        return [each for each in line if each.text]

    @property
    def locale(self) -> str:
        return "zh-CN" if self.language == "zh" else "en-GB"

    def _template(self, key: str, is_one: bool = False) -> str:
        own = f"{self.SECTION}.{key}"
        return template(
            own if own in catalogue() else f"document_text.{key}", self.language, is_one
        )

    def text(self, key: str, **values: str) -> str:
        return text_of(self(key, **values))

    def joined(self, between: str, lines: Iterable[Line]) -> list[Run]:
        line: list[Run] = []
        for each in filter(None, lines):
            line += [*(self(between) if line else ()), *each]
        return line

    def figure(self, unit: str, number: int, link: str) -> list[Run]:
        if self.language == "en" and number == 1:
            return [run(self._template(unit, is_one=True), link)]
        return [run(self.text(unit, n=f"{number:,}"), link)]

    def articles(self, counted: Counted) -> list[Run]:
        return self.figure("articles", counted.articles, counted.link)

    def calendar(self, key: str, at: datetime) -> str:
        parts = {"y": at.year, "m": at.month, "d": at.day, "h": at.hour, "month": f"{at:%b}"}
        return self.text(key, **{name: str(each) for name, each in parts.items()})

    def moment(self, at: datetime, date_only: bool = False, with_year: bool = False) -> str:
        day = self.calendar("date" if with_year or at.year != self.year else "day", at)
        return day if date_only else f"{day}{self.text('gap')}{at:%H:%M}"

    def heading(self, place: int, key: str) -> Paragraph:
        numbers = {"han": _HAN_NUMERALS[place], "n": str(place + 1)}
        return Paragraph("heading", self("numbered", heading=self(key), **numbers))

    def shares(
        self,
        key: str,
        named: Sequence[tuple[str, Counted]],
        whole: int,
        negative: Sequence[Counted] = (),
    ) -> Table:
        """`key` heads the column of names."""
        columns: dict[str, list[Line]] = {
            key: [[run(name)] for name, _ in named],
            "volume": [self.articles(each) for _, each in named],
        }
        if whole >= LEAST_BASE:
            columns["share"] = [[run(percent(each.articles, whole))] for _, each in named]
        if negative:
            columns["tone_negative"] = [*map(self.articles, negative)]
        return Table([*map(self.text, columns)], [*zip(*columns.values(), strict=True)])

    def uncharted(self, trend: Trend) -> list[Run]:
        strays = self("strays") if trend.has_strays else ()
        untimed = self("untimed", n=f"{trend.untimed:,}") if trend.untimed else ()
        return self.joined("gap", [strays, untimed])

    def chart(self, trend: Trend) -> Chart:
        series = [
            Series(
                name=self.text(f"tone_{tone}"),
                colour=TONE_COLOURS[tone],
                values=[step.tones[tone].articles for step in trend.steps],
                figures=[self.articles(step.tones[tone])[0] for step in trend.steps],
            )
            for tone in trend.steps[0].tones
        ]
        labels = [self.calendar(f"axis_{trend.interval}", step.start) for step in trend.steps]
        return Chart(self.text("chart"), labels, series)


def percent(part: int, whole: int) -> str:
    """Only none is 0% and only all is 100%. Empty where the whole is too small."""
    if whole < LEAST_BASE:
        return ""
    share = 100 * part / whole
    if 0 < share < 0.05:
        return "<0.1%"
    return ">99.9%" if 99.95 <= share < 100 else f"{share:,.1f}%".replace(".0%", "%")


def change(now: int, before: int) -> str:
    """As a number of articles, where a percentage would mean nothing."""
    sign = "" if now == before else "+" if now > before else "−"
    return sign + (percent(abs(now - before), before) or f"{abs(now - before):,}")
