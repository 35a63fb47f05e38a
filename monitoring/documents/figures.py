"""Counts that a reader can check: each has the address of the search that gives it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from corpus.tone import TONES, Tone
from search.analysis.timeline import Interval, timeline
from search.paging.ranking import Ranking
from search.query.criteria import Search


class Counted(BaseModel):
    articles: int = Field(ge=0)
    link: str = Field(description="The search page that gives these figures.")


class Step(Counted):
    start: datetime
    tones: dict[Tone, Counted]


class Trend(BaseModel):
    interval: Interval
    steps: list[Step]
    has_strays: bool = Field(description="Some articles lie far from the rest, and are in no step.")
    untimed: int = Field(default=0, description="Articles that have only a date, and so no hour.")


@dataclass(frozen=True)
class Links:
    site: str
    plan: str = ""
    """The query of the searches' monitor. Its page adds that by itself, and it may be long."""

    def search(self, search: Search, **narrowed: object) -> str:
        stated = search.model_copy(update=narrowed).model_dump(exclude_defaults=True)
        if stated.get("q") == self.plan:
            del stated["q"]
        if monitor := stated.pop("flags_of", ""):
            stated = {"monitor": monitor} | stated
        return f"{self.site}/search?{urlencode(stated, doseq=True)}"

    def counted(self, articles: int, search: Search, **narrowed: object) -> Counted:
        return Counted(articles=articles, link=self.search(search, **narrowed))

    def story(self, article_id: str) -> str:
        return f"{self.site}/story?{urlencode({'id': article_id})}"

    def article(self, article_id: str) -> str:
        return f"{self.site}/article?{urlencode({'id': article_id})}"


def days_within(search: Search, first: date, last: date, now: datetime) -> dict[str, str]:
    """`since` and `until` for those days, but no wider than the search's own."""
    days = {"since": first.isoformat(), "until": last.isoformat()}
    (start, end), (since, until) = Search.model_validate(days).period(now), search.period(now)
    if since and start and start < since:
        days["since"] = search.since
    if until and end and end > until:
        days["until"] = search.until
    return days


def trend_of(ranking: Ranking, links: Links) -> Trend:
    found, steps = timeline(ranking, "off"), []
    for each in found.periods:
        search = ranking.search.model_copy(
            update=each.model_dump(include={"since", "until", "timed"})
        )
        tones = by_tone(each.tones or {}, search, links)
        steps.append(
            Step(start=each.start, articles=each.articles, link=links.search(search), tones=tones)
        )
    has_strays = bool(found.earlier or found.later)
    return Trend(interval=found.interval, steps=steps, has_strays=has_strays, untimed=found.untimed)


def by_tone(articles: Mapping[Tone, int], search: Search, links: Links) -> dict[Tone, Counted]:
    watched = [tone for tone in TONES if tone in (search.tone or TONES)]
    return {tone: links.counted(articles[tone], search, tone=(tone,)) for tone in watched}
