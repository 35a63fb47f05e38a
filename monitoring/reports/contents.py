"""What a special report says, item by item, and what an analyst may change in it."""

import secrets
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from corpus.errors import Forbidden, InputError, NotFound
from monitoring.documents.blocks import Chart, Line, Run, Table, run, text_of
from monitoring.documents.letterhead import Issue
from phrases import Language, say

Section = Literal["summary", "course", "spread", "responses", "views", "risks", "advice"]
SECTIONS: tuple[Section, ...] = get_args(Section)

MAX_ITEMS = 200
MAX_TEXT_CHARS = 5_000
MAX_LABEL_CHARS = 200


def _typed(text: str) -> str:
    """A browser sends line breaks as CR LF, which would pass for an edit."""
    return text.replace("\r\n", "\n").strip()


Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_LABEL_CHARS)]
Text = Annotated[str, AfterValidator(_typed), Field(max_length=MAX_TEXT_CHARS)]


class ReportItem(BaseModel):
    key: str
    label: str = Field(default="", description="What leads it: a date, a speaker or a topic.")
    text: str = ""
    dropped: bool = False
    quoted: list[Run] = Field(default=[], description="The text as it was made, with its links.")
    evidence: list[Run] = Field(default=[], description="Its source. No edit changes this.")
    figure: Table | Chart | None = None
    by_assistant: bool = Field(
        default=False, description="An assistant wrote it, and no person has accepted it yet."
    )
    revised: bool = Field(default=False, description="A person has edited or dropped such an item.")

    @property
    def is_open_to_assistants(self) -> bool:
        return self.by_assistant and not self.revised

    @property
    def is_blank(self) -> bool:
        return not (self.label or self.text or self.figure)

    def has_words_of(self, other: "ReportItem") -> bool:
        return (self.label, self.text) == (other.label, other.text)

    def lines(self) -> list[Line]:
        """Its paragraphs. What was a link stays one wherever an edit has left its words."""
        if self.text == text_of(self.quoted):
            return [self.quoted] if self.text else []
        links = [each for each in self.quoted if each.link]
        return [_relinked(line.strip(), links) for line in self.text.splitlines() if line.strip()]


def _relinked(text: str, links: list[Run]) -> Line:
    """Two figures that read alike cannot be told apart, and 12 is not the end of 112."""
    places = {
        place: each
        for each in links
        if sum(other.text == each.text for other in links) == text.count(each.text) == 1
        and not text[: (place := text.index(each.text))].rstrip(",.")[-1:].isdigit()
    }
    line, done = [], 0
    for place, each in sorted(places.items()):
        if place >= done:
            line += [run(text[done:place]), each]
            done = place + len(each.text)
    return [each for each in (*line, run(text[done:])) if each.text]


class Report(BaseModel):
    title: str
    issue: str = Field(default="", description="Its issue number, if any.")
    language: Language
    made_at: datetime = Field(description="When its figures were counted.")
    link: str = Field(description="The page of the review that it was made from.")
    dateline: str
    sections: dict[Section, list[ReportItem]]
    method: str = Field(description="The small print: what was read, and how it was counted.")

    def unaccepted(self) -> list[ReportItem]:
        """What would be printed with an assistant's mark."""
        items = (item for section in self.sections.values() for item in section)
        return [item for item in items if item.by_assistant and not (item.dropped or item.is_blank)]


class ItemEdit(BaseModel):
    key: str = Field(
        default="", pattern="^[a-z0-9-]{0,40}$", description="None or new: it is added."
    )
    label: Label | None = None
    text: Text | None = None
    dropped: bool | None = None


class ReportEdits(BaseModel):
    """What is left out stays. Items that are named come first in their section, in that order."""

    title: Label | None = Field(default=None, min_length=1)
    issue: Issue | None = None
    sections: dict[Section, Annotated[list[ItemEdit], Field(max_length=MAX_ITEMS)]] = {}


def new_key() -> str:
    return secrets.token_hex(5)


def edited(report: Report, edits: ReportEdits) -> Report:
    """An item that is named in another section moves there."""
    items = {item.key: item for section in report.sections.values() for item in section}
    named = [edit.key for section in edits.sections.values() for edit in section if edit.key]
    if len(set(named)) < len(named):
        raise InputError(say("report_error.twice"))
    sections = {}
    for name in SECTIONS:
        changed = (_with(edit, items.get(edit.key)) for edit in edits.sections.get(name, ()))
        sections[name] = [
            *(item for item in changed if item.key in items or not item.is_blank),
            *(item for item in report.sections[name] if item.key not in named),
        ]
    words = edits.model_dump(include={"title", "issue"}, exclude_none=True)
    return _holding(report, sections).model_copy(update=words)


def _with(edit: ItemEdit, item: ReportItem | None) -> ReportItem:
    item = item or ReportItem(key=edit.key or new_key())
    changed = item.model_copy(update=edit.model_dump(exclude={"key"}, exclude_none=True))
    if item.by_assistant and changed != item:
        return changed.model_copy(update={"revised": True})
    return changed


def assisted(report: Report, section: Section, item: ReportItem) -> Report:
    """With an assistant's item in place of the one with its key, or else at the section's end.

    No item is ever taken out: a form that was open meanwhile would bring it back without its mark.
    """
    item, items = item.model_copy(update={"by_assistant": True}), [*report.sections[section]]
    keys = [each.key for each in items]
    if item.key in keys:
        if not items[keys.index(item.key)].is_open_to_assistants:
            raise Forbidden(say("report_error.a_persons", key=item.key))
        items[keys.index(item.key)] = item
    elif item.key:
        raise NotFound(say("report_error.no_item_in", key=item.key, section=section))
    elif not any(each.has_words_of(item) for each in items):  # A request can arrive twice.
        items.append(item.model_copy(update={"key": new_key()}))
    return _holding(report, report.sections | {section: items})


def accepted(report: Report, keys: Collection[str]) -> Report:
    """Those items lose an assistant's mark, and are a person's from now on."""
    known = {item.key for section in report.sections.values() for item in section}
    if missing := [key for key in keys if key not in known]:
        raise NotFound(say("report_error.no_item", key=missing[0]))
    unmarked = {"by_assistant": False, "revised": False}
    sections = {
        name: [item.model_copy(update=unmarked) if item.key in keys else item for item in items]
        for name, items in report.sections.items()
    }
    return _holding(report, sections)


def _holding(report: Report, sections: dict[Section, list[ReportItem]]) -> Report:
    if sum(map(len, sections.values())) > MAX_ITEMS:
        raise InputError(say("report_error.too_many", limit=MAX_ITEMS))
    return report.model_copy(update={"sections": sections})
