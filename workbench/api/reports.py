"""Routes for special reports, their drafts, and the letterhead that briefings share with them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, Field

from monitoring.documents import letterhead
from monitoring.documents.files import Format
from monitoring.documents.letterhead import Imprint, Letterhead
from monitoring.reports import drafts
from monitoring.reports.contents import MAX_ITEMS, Report, ReportEdits
from monitoring.reports.drafts import MAX_SKIPPED, ReportDraft
from monitoring.reports.files import file_of
from monitoring.reports.gathering import ReportRequest, make_report
from search.service import Service
from workbench.dependencies import CurrentCaller, CurrentService, VersionRead
from workbench.downloads import a_document, document

router = APIRouter(prefix="/api", tags=["reports"])


class ReportFileRequest(ReportRequest):
    format: Format = "json"


class ListedDraft(BaseModel):
    id: str
    title: str
    issue: str
    made_at: datetime
    changed_at: datetime
    changed_by: str
    unaccepted: int = Field(description="Its items that carry an assistant's mark.")

    @classmethod
    def of(cls, draft: ReportDraft) -> "ListedDraft":
        counted = {"unaccepted": len(draft.report.unaccepted())}
        return cls.model_validate(dict(draft.report) | dict(draft) | counted)


class Acceptance(BaseModel):
    keys: list[str] = Field(min_length=1, max_length=MAX_ITEMS, description="Of the items.")


class DraftList(BaseModel):
    reports: list[ListedDraft]


class LetterheadView(Imprint):
    template: str | None = Field(description="The name of the uploaded Word file.")
    version: str

    @classmethod
    def of(cls, stored: Letterhead) -> "LetterheadView":
        name = stored.template.name if stored.template else None
        return cls(**stored.editable(), template=name, version=stored.version)


@router.get("/search/report", **a_document(Report))
def get_report(service: CurrentService, asked: Annotated[ReportFileRequest, Query()]) -> Response:
    """The special report of a search, unedited. Nothing is stored."""
    return answer_with(service, make_report(service, asked), asked.format)


@router.post("/reports", status_code=201)
def add_draft(service: CurrentService, caller: CurrentCaller, asked: ReportRequest) -> ReportDraft:
    """Make the special report of a search, and keep it as a draft."""
    return drafts.keep_draft(service.store, make_report(service, asked), caller)


@router.get("/reports")
def list_drafts(
    service: CurrentService,
    size: Annotated[int, Query(ge=1, le=100)] = 30,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
) -> DraftList:
    """The last changed first."""
    found = drafts.list_drafts(service.store, size, skip)
    return DraftList(reports=[*map(ListedDraft.of, found)])


@router.get("/reports/{report_id}", **a_document(ReportDraft))
def get_draft(
    service: CurrentService, report_id: str, format: Format = "json"
) -> ReportDraft | Response:
    draft = drafts.find_draft(service.store, report_id)
    return draft if format == "json" else answer_with(service, draft.report, format)


@router.patch("/reports/{report_id}")
def change_draft(
    service: CurrentService,
    caller: CurrentCaller,
    report_id: str,
    edits: ReportEdits,
    as_read: VersionRead,
) -> ReportDraft:
    """Edit, drop, reorder and add items. The draft's own `report`, changed, will do as the body."""
    return drafts.change_draft(service.store, report_id, edits, caller, as_read)


@router.post("/reports/{report_id}/accept")
def accept_items(
    service: CurrentService,
    caller: CurrentCaller,
    report_id: str,
    asked: Acceptance,
    version: Annotated[str, Query(min_length=1, description="Of the draft as it was checked.")],
) -> ReportDraft:
    """Take an assistant's mark off items that a person has checked."""
    return drafts.accept_items(service.store, report_id, asked.keys, caller, version)


@router.delete("/reports/{report_id}", status_code=204)
def delete_draft(service: CurrentService, report_id: str) -> None:
    drafts.delete_draft(service.store, report_id)


@router.get("/letterhead")
def get_letterhead(service: CurrentService) -> LetterheadView:
    return LetterheadView.of(letterhead.letterhead_of(service.store))


@router.patch("/letterhead")
def change_letterhead(
    service: CurrentService, imprint: Imprint, as_read: VersionRead
) -> LetterheadView:
    """The fields that are left out stay."""
    return LetterheadView.of(letterhead.set_imprint(service.store, imprint, as_read))


@router.put("/letterhead/template")
def set_template(service: CurrentService, file: UploadFile) -> LetterheadView:
    """From now on, Word files take this one's styles, page, header and footer."""
    return LetterheadView.of(letterhead.set_template(service.store, file.filename or "", file.file))


@router.delete("/letterhead/template", status_code=204)
def remove_template(service: CurrentService) -> None:
    letterhead.remove_template(service.store)


def answer_with(service: Service, report: Report, kind: Format, download: bool = False) -> Response:
    file = file_of(report, kind, letterhead.letterhead_of(service.store))
    return document(file, f"report.{kind}", download)
