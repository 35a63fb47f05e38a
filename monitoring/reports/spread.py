"""传播情况: the trend and its stages, and the articles by tier, platform and region."""

from collections.abc import Iterator
from datetime import timedelta

from more_itertools import split_before

from corpus.text.showing import shown_headline
from monitoring.documents.blocks import Line
from monitoring.documents.figures import days_within, trend_of
from monitoring.reports.contents import ReportItem
from monitoring.reports.telling import Telling, item, within_quotes
from phrases import translate
from search.analysis.reach import reach
from search.analysis.review import Milestone, Stage
from search.analysis.timeline import LONGEST_SPAN
from search.paging.ranking import Ranking

REGIONS = 5

_EBB_CHARTED = timedelta(days=21)
_LONG_CAUSE = 100


def spread(told: Telling) -> list[ReportItem]:
    return [*_course_of_coverage(told), *_reach(told)]


def _course_of_coverage(told: Telling) -> Iterator[ReportItem]:
    label = told.say.text("of_trend")
    if chart := _chart(told, label):
        yield chart
    # A decline has no news of its own, so it goes with the wave before it.
    for stages in split_before(told.found.stages, lambda stage: stage.kind != "decline"):
        yield item(told.say.joined("gap", (_stage(told, each) for each in stages)), label)


def _chart(told: Telling, label: str) -> ReportItem | None:
    among, left_out = _charted(told)
    trend = trend_of(among, told.links)
    if not told.found.articles or len(trend.steps) < 2:
        return None
    say, lines = told.say, [told.say("trend")]
    for key, part in left_out.items():
        if articles := part.total():
            counted = told.links.counted(articles, part.search)
            lines.append(say(key, articles=say.articles(counted)))
    lines.append(say.uncharted(trend))
    return item(say.joined("gap", lines), label, figure=say.chart(trend))


def _charted(told: Telling) -> tuple[Ranking, dict[str, Ranking]]:
    """The affair itself, and what is left out: a few far matches would flatten it to months."""
    if not (stages := told.found.stages):
        return told.ranking, {}
    first, last, left_out = stages[0].since, stages[-1].until, {}
    ebbed = stages[-1].since + _EBB_CHARTED if stages[-1].kind == "decline" else last
    if ebbed - first < LONGEST_SPAN["day"] <= last - first:
        last = ebbed
        left_out["later"] = told.ranking.changed(since=str(last + timedelta(1)))
    if told.days[0].date() < first:
        left_out["earlier"] = told.ranking.changed(until=str(first - timedelta(1)))
    days = days_within(told.ranking.search, first, last, told.ranking.now)
    return told.ranking.changed(**days), left_out


def _stage(told: Telling, stage: Stage) -> Line:
    say, peak = told.say, stage.peak
    name = translate(f"stage.{stage.kind}", told.language)
    articles = told.on_days(stage.articles, stage.since, stage.until)
    days = told.period(stage.since, stage.until)
    lines: list[Line] = [say("stage", name=name, days=days, articles=articles)]
    if peak and stage.since < stage.until:
        most = told.on_days(peak.articles, peak.day, peak.day)
        when = told.day(peak.day, after=stage.since)
        lines.append(say("stage_peak", when=when, articles=most))
    if peak and peak.cause:
        lines.append(_cause(told, peak.cause))
    return say.joined("gap", lines)


def _cause(told: Telling, cause: Milestone) -> Line:
    """A headline says less surely what happened, so it stands in only for a long sentence."""
    lead, words = cause.lead, cause.sentence
    if len(words) > _LONG_CAUSE:
        words = shown_headline(lead.title) or words
    source = told.say("cited", source=told.source(lead.id, lead.source or lead.author))
    if told.is_worn(words):
        return told.say("cause_above", when=told.day(cause.at, lead.date_only), source=source)
    told.quote(words)
    return told.say("cause", news=within_quotes(words.rstrip("。")), source=source)


def _reach(told: Telling) -> Iterator[ReportItem]:
    """A table that says only that nothing is known is left out."""
    say, found, search = told.say, reach(told.ranking), told.ranking.search
    for trait, shares in (("tier", found.tiers), ("platform", found.platforms)):
        if any(each.name != "other" for each in shares):
            rows = [
                (
                    translate(f"{trait}.{each.name}", told.language),
                    told.links.counted(each.articles, search, **{trait: (each.name,)}),
                )
                for each in sorted(shares, key=lambda each: each.name == "other")
            ]
            table = say.shares(trait, rows, told.found.articles)
            yield item(label=say.text(f"of_{trait}"), figure=table)
    if regions := found.regions[:REGIONS]:
        rows = [
            (each.name, told.links.counted(each.articles, search, region=(each.name,)))
            for each in regions
        ]
        table = say.shares("region", rows, told.found.articles)
        yield item(say("regions"), say.text("of_region"), figure=table)
