"""Making a special report from a search's review. All of its figures come from one snapshot.

Each sentence is quoted from an article or states counted figures, and links to them.
"""

from collections.abc import Iterator
from datetime import datetime

from more_itertools import unique_everseen
from pydantic import Field

from corpus.text.showing import shown_headline
from indexer.subjects.records import find_subject
from monitoring.documents.blocks import Line, run
from monitoring.documents.figures import Links
from monitoring.documents.letterhead import Issue
from monitoring.documents.wording import percent
from monitoring.monitors import find_monitor
from monitoring.reports.contents import Label, Report, ReportItem, Section
from monitoring.reports.spread import spread
from monitoring.reports.telling import Telling, item
from monitoring.reports.views import views
from phrases import Language, worded
from search.analysis.review import MAX_MILESTONES, Milestone, review
from search.analysis.topics import topics
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import ORDERING, Search
from search.service import Service

SPEAKERS = 8
STATEMENTS_A_SPEAKER = 2

_LONG_STATEMENT = 150


class ReportRequest(Search):
    size: int = Field(default=15, ge=1, le=MAX_MILESTONES, description="Milestones at most.")
    language: Language = "zh"
    title: Label = Field(default="", description="By default it is named after the search.")
    issue: Issue = Field(default="", description="For a draft, by default the team's next number.")


def make_report(service: Service, asked: ReportRequest) -> Report:
    now = datetime.now(service.zone).replace(microsecond=0)
    search = _fixed(asked, now)
    monitor = find_monitor(service, search.flags_of) if search.flags_of else None
    links = Links(service.public_url, monitor.search().q if monitor else "")

    def read(ranking: Ranking) -> Report:
        ranking.snapshot.require("tones", "A special report")
        told = Telling(ranking, review(ranking, asked.size), links, asked.language)
        name = _topic_name(told) or (monitor and monitor.plan.name) or _name_of(service, search)
        return _report(told, asked.title or _title(told, name), asked.issue)

    return on_latest(service, search, read, now)


def _fixed(asked: Search, now: datetime) -> Search:
    """An age such as 7d becomes a time, so that the links mean the same tomorrow."""
    stated = asked.model_dump(include=Search.model_fields.keys() - ORDERING)
    for name, moment in zip(("since", "until"), asked.period(now), strict=True):
        if moment and stated[name].strip().endswith(("h", "d")):
            stated[name] = moment.isoformat()
    return Search.model_validate(stated)


def _name_of(service: Service, search: Search) -> str:
    if search.subject_id:
        return find_subject(service.store, search.subject_id).name
    return search.q.strip() or " ".join((*search.category, *search.tag, *search.region))


def _report(told: Telling, title: str, issue: str) -> Report:
    say, now = told.say, told.ranking.now
    sections: dict[Section, list[ReportItem]] = {
        "summary": [*_summary(told)],
        "course": [_milestone(told, each) for each in told.found.milestones],
        "spread": spread(told),
        "responses": [*_responses(told)],
        "views": [*views(told)],
        "risks": [item()],
        "advice": [item()],
    }
    days = [each.date() for each in told.days]
    read = {"covered": f"{told.found.covered:,}", "heard": f"{told.found.heard:,}"}
    return Report(
        title=title,
        issue=issue,
        language=told.language,
        made_at=now,
        link=told.links.search(told.ranking.search) + "&by=review",
        dateline=say.text("dateline", period=told.period(days[0], days[-1], True)) if days else "",
        sections=sections,
        method=say.text(
            "method",
            read=say.text("read", **read) if told.found.milestones else "",
            made=say.moment(now, with_year=True),
            zone=f"UTC{now.isoformat()[-6:]}",
        ),
    )


def _title(told: Telling, name: str) -> str:
    name = " ".join(name.split())[:60]
    return told.say.text("title", name=name) if name else told.say.text("untitled")


def _topic_name(told: Telling) -> str:
    opened = topics(told.ranking, 1).topics if told.ranking.search.topic else []
    return shown_headline(opened[0].lead.title) if opened else ""


def _summary(told: Telling) -> Iterator[ReportItem]:
    say, found = told.say, told.found
    if found.finding != "affair":
        yield item([run(worded(found.note, told.language))])
    else:
        opening, *turns = found.milestones
        yield _turn(told, "began", opening)
        if turns:
            weightiest = max(turns, key=lambda each: each.articles)
            if weightiest is not turns[-1]:
                yield _turn(told, "most_reported", weightiest)
            yield _turn(told, "latest", turns[-1])
    if found.articles:
        yield item(say.joined("gap", [_totals(told), _highest_peak(told), _negative(told)]))


def _turn(told: Telling, key: str, milestone: Milestone) -> ReportItem:
    lead = milestone.lead
    when = told.day(milestone.at, lead.date_only)
    line = told.say(key, when=when, sentence=told.sentence(milestone))
    return item(line, evidence=told.source(lead.id, lead.source or lead.author))


def _totals(told: Telling) -> Line:
    say, counted = told.say, count(told.ranking)
    link = told.links.search(told.ranking.search)
    stories = say.figure("stories", counted.results, link)
    return say(
        "total",
        articles=say.figure("articles", counted.articles, link),
        stories=stories if counted.exact else say("about", figure=stories),
    )


def _highest_peak(told: Telling) -> Line:
    if not (peaks := [stage.peak for stage in told.found.stages if stage.peak]):
        return ()
    peak = max(peaks, key=lambda each: each.articles)
    articles = told.on_days(peak.articles, peak.day, peak.day)
    return told.say("highest", when=told.day(peak.day), articles=articles)


def _negative(told: Telling) -> Line:
    if told.ranking.search.tone:
        return ()
    negative = told.ranking.changed(tone=("negative",)).total()
    share = percent(negative, told.found.articles)
    articles = told.say.articles(
        told.links.counted(negative, told.ranking.search, tone=("negative",))
    )
    key = "negative_share" if share and negative else "negative_count"
    return told.say(key, articles=articles, share=share)


def _milestone(told: Telling, milestone: Milestone) -> ReportItem:
    lead = milestone.lead
    return item(
        told.sentence(milestone),
        told.day(milestone.at, lead.date_only),
        told.source(lead.id, lead.source or lead.author),
    )


def _responses(told: Telling) -> Iterator[ReportItem]:
    for party in told.found.statements[:SPEAKERS]:
        # What one speaker said on one day is mostly one statement, retold.
        ranked = sorted(
            (each for each in party.statements if not told.is_worn(each.text)),
            key=lambda each: (len(each.text) > _LONG_STATEMENT, -each.articles),
        )
        leading = [*unique_everseen(ranked, lambda each: each.at and each.at.date())]
        for said in party.statements:
            if said in leading[:STATEMENTS_A_SPEAKER]:
                when = told.day(said.at, said.date_only) if said.at else ""
                text = told.quote(said.text)
                source = told.source(said.article_id, said.source, when)
                yield item(text, party.speaker, source)
