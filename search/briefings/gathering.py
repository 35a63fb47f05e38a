"""Making a briefing. All of its figures come from one snapshot."""

from collections.abc import Mapping
from datetime import datetime

from corpus.tone import TONES, Tone
from search.analysis.timeline import timeline
from search.analysis.tones import tone_shares
from search.briefings.contents import Briefing, Counted, Step, Totals, Trend
from search.briefings.items import Items
from search.briefings.links import Links
from search.briefings.periods import BriefingPeriod
from search.monitors.saved import Monitor
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.topics import MAX_STORIES
from search.service import Service


def briefing_for(service: Service, monitor: Monitor, since: str = "", until: str = "") -> Briefing:
    now = datetime.now(service.zone).replace(microsecond=0)
    return make_briefing(service, monitor, BriefingPeriod.stated(since, until, now), now)


def make_briefing(
    service: Service, monitor: Monitor, period: BriefingPeriod, now: datetime
) -> Briefing:
    links = Links(service.public_url)

    def read(ranking: Ranking) -> Briefing:
        ranking.snapshot.require_current("A briefing")
        totals, items = _totals(ranking, period, links), Items(ranking, links)
        return Briefing(
            **dict(totals),
            monitor_id=monitor.id,
            title=monitor.plan.name,
            made_at=now,
            before=_totals(ranking, period.before(), links),
            trend=_trend(ranking, links),
            topics=items.topics(),
            covers_all=totals.stories <= MAX_STORIES,
            negative=items.negative(),
            flags=items.flag_totals(),
            flagged=items.flagged(),
            sources=items.publishers("source"),
            authors=items.publishers("author"),
        )

    return on_latest(service, monitor.search().model_copy(update=period.bounds()), read, now)


def _totals(whole: Ranking, period: BriefingPeriod, links: Links) -> Totals:
    ranking = whole.changed(**period.bounds())
    counted = count(ranking)
    tones = {share.name: share.articles for share in tone_shares(ranking)}
    return Totals(
        period=period,
        articles=counted.articles,
        stories=counted.results,
        exact=counted.exact,
        link=links.search(ranking.search),
        tones=_by_tone(tones, ranking.search, links),
    )


def _trend(ranking: Ranking, links: Links) -> Trend:
    # By the hour, articles that have only a date would make a peak at midnight.
    hourly = 4 * ranking.total([{"term": {"date_only": True}}]) <= ranking.total()
    found, steps = timeline(ranking, "off", hourly), []
    for each in found.periods:
        search = ranking.search.model_copy(update={"since": each.since, "until": each.until})
        tones = _by_tone(each.tones or {}, search, links)
        steps.append(
            Step(start=each.start, articles=each.articles, link=links.search(search), tones=tones)
        )
    return Trend(
        interval=found.interval, steps=steps, has_strays=bool(found.earlier or found.later)
    )


def _by_tone(articles: Mapping[Tone, int], search: Search, links: Links) -> dict[Tone, Counted]:
    watched = [tone for tone in TONES if tone in (search.tone or TONES)]
    return {tone: links.counted(articles[tone], search, tone=(tone,)) for tone in watched}
