"""What every section of a special report is told with: items, quotations, dates and sources."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import cached_property

from corpus.dates import day_of
from monitoring.documents.blocks import Chart, Line, Table, printable, run, text_of
from monitoring.documents.figures import Links, days_within
from monitoring.reports.contents import MAX_LABEL_CHARS, ReportItem, new_key
from monitoring.reports.files import ReportWording
from phrases import Language
from search.analysis.review import Milestone, Review
from search.analysis.span import span_of
from search.paging.ranking import Ranking

_JOINED_LINES = re.compile("(?<=[。！？；]) ")
# Once in the summary, and once in its own section.
_MOST_TELLINGS = 2
_INNER_QUOTES = str.maketrans("“”", "‘’")


def item(
    line: Line = (), label: str = "", evidence: Line = (), figure: Table | Chart | None = None
) -> ReportItem:
    return ReportItem(
        key=new_key(),
        label=" ".join(printable(label).split())[:MAX_LABEL_CHARS],
        text=text_of(line),
        quoted=[*line],
        evidence=[*evidence],
        figure=figure,
    )


def quotation(text: str) -> Line:
    return [run(_JOINED_LINES.sub("", " ".join(text.split())))]


def within_quotes(text: str) -> str:
    return text_of(quotation(text)).translate(_INNER_QUOTES)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)) or text


@dataclass(frozen=True)
class Telling:
    ranking: Ranking
    found: Review
    links: Links
    language: Language
    _quoted: list[str] = field(default_factory=list, init=False)

    @cached_property
    def say(self) -> ReportWording:
        """Dates go without the year only if the whole affair lies in one."""
        years = {each.year for each in self.days}
        return ReportWording(self.language, years.pop() if len(years) == 1 else 0)

    @cached_property
    def days(self) -> list[datetime]:
        """Of the first and the last article."""
        span = span_of(self.ranking)
        return [
            each.astimezone(self.ranking.now.tzinfo) for each in (span.first, span.last) if each
        ]

    def day(self, at: date, date_only: bool = False, after: date | None = None) -> str:
        """`after` a day of the same year, it needs no year."""
        if isinstance(at, datetime):
            at = day_of(at, date_only, self.ranking.now.tzinfo or UTC)
        is_known = at.year in (self.say.year, after and after.year)
        return self.say.calendar("day" if is_known else "date", datetime.combine(at, time.min))

    def period(self, first: date, last: date, with_year: bool = False) -> str:
        start = self.say.moment(datetime.combine(first, time.min), True, with_year)
        if first == last:
            return start
        return self.say.text("range", first=start, last=self.day(last, after=first))

    def on_days(self, articles: int, first: date, last: date) -> Line:
        search = self.ranking.search
        days = days_within(search, first, last, self.ranking.now)
        return self.say.articles(self.links.counted(articles, search, **days))

    def source(self, article_id: str, publisher: str | None, when: str = "") -> Line:
        words = self.say.text("comma").join(filter(None, (publisher, when)))
        return [run(words or self.say.text("article"), self.links.article(article_id))]

    def is_worn(self, text: str) -> bool:
        """Whether the report has quoted these words often enough, alone or among others."""
        words = _letters(text)
        return sum(words in each or each in words for each in self._quoted) >= _MOST_TELLINGS

    def quote(self, text: str) -> Line:
        self._quoted.append(_letters(text))
        return quotation(text)

    def sentence(self, milestone: Milestone) -> Line:
        """A headline that stands in for a sentence gets a full stop."""
        text = self.quote(milestone.sentence)
        return text if milestone.sentence[-1:] in "。！？!?.…”" else self.say("stop", text=text)
