"""The tools with which an assistant helps an analyst: flags, and the drafts of special reports."""

from typing import Annotated

from pydantic import Field, StringConstraints

from corpus.errors import InputError
from engine.connection import Json
from indexer.stories.flags import Flag
from monitoring.documents.blocks import Line, Table, run, text_of
from monitoring.reports import drafts
from monitoring.reports.contents import SECTIONS, Label, Report, ReportItem, Section, Text
from monitoring.reports.drafts import MAX_SKIPPED, ReportDraft
from monitoring.reports.files import ReportWording
from monitoring.triage import MAX_NOTE_CHARS, Flagging, flag_stories
from search.query.criteria import Name
from search.stories.articles import find_article
from workbench.assistant import items
from workbench.assistant.scope import monitor_id
from workbench.assistant.tools import Arguments, Call

DRAFTS_A_PAGE = 20
ITEMS_A_PAGE = 40
MAX_CITED = 10
# A note stands under the name of the token's user, in any language.
NOTE_MARK = "[AI] "


class Flagged(Arguments):
    monitor: Name = Field(description="The id or name of the monitor in which it is flagged.")
    id: str = Field(description="Any article of the story.")
    flag: Flag = Field(
        description="`irrelevant` hides it from the monitor. `none` takes a flag off."
    )
    note: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=MAX_NOTE_CHARS - len(NOTE_MARK))
    ] = Field(default="", description="Why, for the team.")


def flag_story(call: Call, asked: Flagged) -> Json:
    """Flag a story in one monitor, for the whole team to see. Do it only when the user asks."""
    monitor = monitor_id(call, asked.monitor)
    flagging = Flagging(ids=[asked.id], flag=asked.flag, note=asked.note and NOTE_MARK + asked.note)
    with call.changing(monitor_id=monitor, ids=flagging.ids, flag=asked.flag):
        triage = flag_stories(call.service, monitor, call.caller, flagging)[asked.id]
    return {"id": asked.id, "link": call.links.article(asked.id), "flag": triage.flag}


class Opening(Arguments):
    id: str = Field(default="", description="A draft's id. Left out: the drafts are listed.")
    section: Section | None = Field(default=None, description="Only this section of that draft.")
    skip: int = Field(default=0, ge=0, le=MAX_SKIPPED, description="The last answer's `next_skip`.")


def read_report(call: Call, asked: Opening) -> Json:
    """List the drafts of special reports (舆情专报), the last changed first, or read one's items.
    A person starts a draft, with 撰写专报 on the page that `review` links to.
    """
    if not asked.id:
        if asked.section:
            raise InputError("Add the draft's `id`, or leave out `section` to list the drafts.")
        found = drafts.list_drafts(call.service.store, DRAFTS_A_PAGE + 1, asked.skip)
        return {
            "reports": [_draft(call, each) for each in found[:DRAFTS_A_PAGE]],
            "next_skip": asked.skip + DRAFTS_A_PAGE if len(found) > DRAFTS_A_PAGE else None,
        }
    draft = drafts.find_draft(call.service.store, asked.id)
    placed = [
        (name, item)
        for name in SECTIONS
        for item in draft.report.sections[name]
        if asked.section in (None, name) and not item.is_blank
    ]
    listed = placed[asked.skip :][:ITEMS_A_PAGE]
    return _draft(call, draft) | {
        "language": draft.report.language,
        "review_link": draft.report.link,
        "items": [_item(name, item) for name, item in listed],
        "next_skip": items.next_skip(listed, asked.skip, len(placed)),
    }


def _draft(call: Call, draft: ReportDraft) -> Json:
    return {
        "id": draft.id,
        "link": f"{call.service.public_url}/reports/{draft.id}",
        "changed": items.moment(draft.changed_at.astimezone(call.service.zone)),
        "unaccepted": len(draft.report.unaccepted()),
        "quoted": {"title": draft.report.title},
    }


def _item(section: Section, item: ReportItem) -> Json:
    """Most of a report is made of articles' sentences."""
    table = item.figure if isinstance(item.figure, Table) else None
    return {
        "section": section,
        "key": item.key,
        "dropped": item.dropped or None,
        "by_assistant": item.by_assistant or None,
        "may_rewrite": item.is_open_to_assistants or None,
        "sources": [each.link for each in item.evidence if each.link],
        "quoted": {
            "label": item.label,
            "text": item.text,
            "table": table and [table.head, *([*map(text_of, row)] for row in table.rows)],
        },
    }


class Writing(Arguments):
    report: str = Field(description="A draft's id, from `read_report`.")
    section: Section = Field(description="`risks` (风险研判) and `advice` (处置建议) start empty.")
    text: Text = Field(description="Plain text, not Markdown. Each line is a paragraph.")
    label: Label = Field(default="", description="A short heading.")
    cite: list[str] = Field(
        default=[], max_length=MAX_CITED, description="Ids of the articles that it rests on."
    )
    key: str = Field(default="", description="To rewrite an item that has `may_rewrite`: its key.")


def write_section(call: Call, asked: Writing) -> Json:
    """Add your text to a section of a special report's draft, in the draft's language. It is
    marked as an assistant's, also in print, until a person accepts it on the draft's page. You
    cannot accept it, nor change what a person wrote. Do it only when the user asks.
    """
    if not asked.text:
        raise InputError("`text` is empty. Only a person can drop an item.")
    report = drafts.find_draft(call.service.store, asked.report).report
    item = ReportItem(
        key=asked.key, label=asked.label, text=asked.text, evidence=[*_cited(call, asked, report)]
    )
    with call.changing(report_id=asked.report):
        draft = drafts.assist_draft(
            call.service.store, asked.report, asked.section, item, call.caller
        )
    same = (each for each in draft.report.sections[asked.section] if each.has_words_of(item))
    stored = next(each for each in same if asked.key in ("", each.key))
    shown = _item(asked.section, stored)
    return _draft(call, draft) | {"item": shown | {"quoted": None}}


def _cited(call: Call, asked: Writing, report: Report) -> Line:
    """Each article by its publisher, as the report's own items cite theirs."""
    say = ReportWording(report.language, report.made_at.year)
    articles = (find_article(call.service, each) for each in dict.fromkeys(asked.cite))
    sources = (
        [run(each.source or each.author or say.text("article"), call.links.article(each.id))]
        for each in articles
    )
    return say.joined("comma", sources)
