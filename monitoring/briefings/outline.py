"""A briefing's sections, in the order in which they are read."""

from collections.abc import Iterator, Sequence

from monitoring.briefings.contents import Briefing, FlaggedItem, PublisherItem, StoryItem
from monitoring.briefings.sentences import Sentences
from monitoring.documents.blocks import (
    Block,
    Entry,
    Line,
    Outline,
    Paragraph,
    Style,
    Table,
    printable,
    run,
)
from monitoring.documents.wording import change
from phrases import Language


def outline_of(briefing: Briefing, language: Language) -> Outline:
    told = Sentences(briefing, language)
    say = told.say
    blocks: list[Block] = []
    for place, (name, body) in enumerate(_sections(told)):
        blocks += [say.heading(place, name), *body]
    method = say(
        "method",
        before=say.period(briefing.before.period),
        made=say.moment(briefing.made_at, with_year=True),
        zone=f"UTC{briefing.made_at.isoformat()[-6:]}",
    )
    return Outline(
        language=say.locale,
        masthead=say.text("masthead"),
        subject=printable(briefing.title),
        dateline=say.text("dateline", period=say.period(briefing.period)),
        blocks=[*blocks, Paragraph("small", method)],
    )


def _sections(told: Sentences) -> Iterator[tuple[str, Sequence[Block]]]:
    """Those that have something to say."""
    briefing, say = told.briefing, told.say
    if briefing.summary:
        lines = filter(None, map(str.strip, briefing.summary.splitlines()))
        yield "summary", [Paragraph("body", [run(line)]) for line in lines]
    yield "overview", [*_paragraphs("body", told.totals(), told.main_topics()), _totals(told)]
    if briefing.articles and len(briefing.trend.steps) > 1:
        yield "trend", [*_paragraphs("body", told.peaks()), say.chart(briefing.trend)]
    lists: dict[str, tuple[Line, Sequence[StoryItem]]] = {
        "topics": (() if briefing.covers_all else say("some_topics"), briefing.topics),
        "negative": ((), briefing.negative),
        "flagged": (told.flag_totals(), briefing.flagged),
        "late": (told.late_total(), briefing.late),
    }
    quoted: set[str] = set()
    for name, (lead, items) in lists.items():
        if items:
            entries = [_entry(told, n, each, quoted) for n, each in enumerate(items, 1)]
            yield name, [*_paragraphs("body", lead), *entries]
            quoted |= {each.lead.id for each in items}
    for name, publishers in (("sources", briefing.sources), ("authors", briefing.authors)):
        if publishers:
            yield name, [_publishers(told, publishers)]


def _paragraphs(style: Style, *lines: Line) -> list[Paragraph]:
    return [Paragraph(style, line) for line in lines if line]


def _totals(told: Sentences) -> Table:
    say, now, before = told.say, told.briefing, told.briefing.before
    pairs = {"all_articles": (now, before)} | {
        f"tone_{tone}": (each, before.tones[tone]) for tone, each in now.tones.items()
    }
    rows: list[list[Line]] = [
        [say(name), say.articles(new), say.articles(old), [run(change(new.articles, old.articles))]]
        for name, (new, old) in pairs.items()
    ]
    folded = [told.stories(now), told.stories(before), [run(change(now.stories, before.stories))]]
    rows.insert(1, [say("all_stories"), *folded])
    return Table([*map(say.text, ("measure", "this_period", "period_before", "change"))], rows)


def _entry(told: Sentences, number: int, item: StoryItem, quoted: set[str]) -> Entry:
    """An article that an earlier list has quoted is not quoted again, unless to show a risk."""
    flag, notes = (item.flag, item.notes) if isinstance(item, FlaggedItem) else (None, [])
    prefix = [run(f"{number}. "), *(told.say(f"flag_{flag}") if flag else ())]
    opening = "" if item.lead.id in quoted and not item.mention else item.lead.opening
    return Entry(
        [
            Paragraph("item", [*prefix, *told.headline(item)]),
            *_paragraphs("quote", [run(opening)] if opening else ()),
            Paragraph("facts", told.facts(item)),
            *_paragraphs("note", *map(told.note, notes)),
        ]
    )


def _publishers(told: Sentences, publishers: Sequence[PublisherItem]) -> Table:
    named = [(each.name, each) for each in publishers]
    negative = [each.negative for each in publishers if each.negative]
    return told.say.shares("name", named, told.briefing.articles, negative)
