"""Making a briefing. All of its figures come from one snapshot."""

from dataclasses import dataclass
from datetime import datetime

from monitoring.briefings.contents import Briefing, StoryItem, Totals
from monitoring.briefings.items import Items
from monitoring.briefings.periods import BriefingPeriod
from monitoring.documents.figures import Links, by_tone, trend_of
from monitoring.monitors import Monitor
from search.analysis.span import TICK
from search.analysis.tones import tone_shares
from search.paging.counting import count
from search.paging.coverage import left_out_of, pending_of
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.topic_stories import MAX_STORIES
from search.service import Service


@dataclass(frozen=True)
class Covered:
    """What a schedule's earlier briefings have counted."""

    since: datetime
    mark: int


def briefing_for(service: Service, monitor: Monitor, since: str = "", until: str = "") -> Briefing:
    now = datetime.now(service.zone).replace(microsecond=0)
    return make_briefing(service, monitor, BriefingPeriod.stated(since, until, now), now)


def make_briefing(
    service: Service,
    monitor: Monitor,
    period: BriefingPeriod,
    now: datetime,
    covered: Covered | None = None,
) -> Briefing:
    links = Links(service.public_url, monitor.search().q)

    def read(ranking: Ranking) -> Briefing:
        ranking.snapshot.require("tones", "A briefing")
        totals, items = _totals(ranking, period, links), Items(ranking, links)
        late_total, late = None, list[StoryItem]()
        if covered and covered.since < period.first:
            earlier = BriefingPeriod(first=covered.since, last=period.first - TICK).bounds()
            late_total, late = items.late(ranking.changed(**earlier, matched_after=covered.mark))
        return Briefing(
            **dict(totals),
            monitor_id=monitor.id,
            title=monitor.plan.name,
            made_at=now,
            before=_totals(ranking, period.before(), links),
            trend=trend_of(ranking, links),
            topics=items.topics(),
            covers_all=totals.stories <= MAX_STORIES,
            negative=items.negative(),
            flags=items.flag_totals(),
            flagged=items.flagged(),
            sources=items.publishers("source"),
            authors=items.publishers("author"),
            mark=ranking.snapshot.turn,
            late_total=late_total,
            late=late,
            subject_name=focus.subject.name if (focus := ranking.resolved.focus) else "",
            pending=pending_of(ranking),
            left_out=left_out_of(ranking),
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
        tones=by_tone(tones, ranking.search, links),
    )
