"""Special reports that are kept, so that a team can work on them over days."""

import secrets
from collections.abc import Callable, Collection, Iterator
from datetime import datetime

from accounts.callers import Caller
from corpus.errors import NotFound
from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable, Stale
from engine.records import Records
from engine.store import Store
from monitoring.documents.letterhead import take_issue
from monitoring.reports.contents import (
    SECTIONS,
    ItemEdit,
    Report,
    ReportEdits,
    ReportItem,
    Section,
    accepted,
    assisted,
    edited,
)
from phrases import say

MAX_SKIPPED = 9_000

_EDITABLE = {"label", "text", "dropped", "by_assistant"}


class ReportDraft(Editable):
    KIND = "reports"

    changed_at: datetime
    changed_by: str
    report: Report

    def editable(self) -> Json:
        """Each item is a field, and so is each section's order, so that two edits can be joined."""
        fields: Json = {"title": self.report.title, "issue": self.report.issue}
        for name, items in self.report.sections.items():
            fields[name] = " ".join(item.key for item in items)
            for item in items:
                fields[f"#{item.key}"] = item.model_dump(include=_EDITABLE)
        return fields


def keep_draft(store: Store, report: Report, caller: Caller) -> ReportDraft:
    """It takes the team's next issue number, unless it has one."""
    issue = report.issue or str(take_issue(store, "report") or "")
    draft = ReportDraft(
        id=secrets.token_hex(6),
        changed_at=report.made_at,
        changed_by=caller.name,
        report=report.model_copy(update={"issue": issue}),
    )
    Records(store, ReportDraft).put(draft)
    return draft


def list_drafts(store: Store, size: int = 30, skip: int = 0) -> list[ReportDraft]:
    """The last changed first."""
    return Records(store, ReportDraft).page([{"changed_at": "desc"}, "id"], size, skip)


def find_draft(store: Store, report_id: str) -> ReportDraft:
    return _found(Records(store, ReportDraft).get(report_id), report_id)


def change_draft(
    store: Store, report_id: str, edits: ReportEdits, caller: Caller, as_read: AsRead = UNREAD
) -> ReportDraft:
    return _change(store, report_id, lambda report: edited(report, edits), caller, as_read)


def assist_draft(
    store: Store, report_id: str, section: Section, item: ReportItem, caller: Caller
) -> ReportDraft:
    """What an assistant writes is marked, and never takes the place of a person's words."""
    return _change(store, report_id, lambda report: assisted(report, section, item), caller, UNREAD)


def accept_items(
    store: Store, report_id: str, keys: Collection[str], caller: Caller, version: str
) -> ReportDraft:
    """Only as they were read in that version, since an assistant may have rewritten them."""
    return _change(store, report_id, lambda report: accepted(report, keys), caller, AsRead(version))


def _change(
    store: Store, report_id: str, edit: Callable[[Report], Report], caller: Caller, as_read: AsRead
) -> ReportDraft:
    def changed(old: ReportDraft) -> ReportDraft:
        if (report := edit(old.report)) == old.report:
            return old
        return old.but(report=report, changed_at=datetime.now(store.zone), changed_by=caller.name)

    records = Records(store, ReportDraft)
    return _found(records.update(report_id, as_read.guarding(changed)), report_id)


def delete_draft(store: Store, report_id: str) -> None:
    Records(store, ReportDraft).remove(find_draft(store, report_id).id)


def joined_edits(stale: Stale) -> ReportEdits:
    """A refused change together with the one that got in first. If both move items, it wins."""
    fields, placed = stale.merged, set[str]()

    def items(name: str) -> Iterator[ItemEdit]:
        read, now, wanted = (
            str(each.get(name, "")).split() for each in (stale.read, stale.now, stale.wanted)
        )
        has_moved = [key for key in wanted if key in read] != read
        for key in wanted if has_moved else (*now, *wanted):
            if key not in placed:
                placed.add(key)
                yield ItemEdit(key=key, **fields[f"#{key}"])

    sections = {name: [*items(name)] for name in SECTIONS}
    return ReportEdits(title=fields["title"], issue=fields["issue"], sections=sections)


def _found(draft: ReportDraft | None, report_id: str) -> ReportDraft:
    if draft is None:
        raise NotFound(say("report_error.missing", id=report_id))
    return draft
