"""Routes that import an uploaded file, list past imports and undo them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from accounts.audit import Change
from indexer.files import ReadOptions, column_map_of, parse_time
from indexer.files.options import DateOrder, Format, zone_named
from indexer.history.records import ImportRecord, Way, find_import, past_imports
from indexer.history.set_aside import count_rejects, rejects_as_lines, rejects_as_workbook
from indexer.history.undoing import articles_standing
from indexer.intake.previews import Preview, preview_upload
from indexer.intake.remembered import memory_of
from indexer.intake.uploads import ImportStatus, import_upload
from monitoring.changes import import_counts, undo_counting
from phrases import Language
from search.service import Service
from workbench.auditing import CurrentChange, take_change
from workbench.dependencies import CurrentService

router = APIRouter(prefix="/api/imports", tags=["imports"])


class Upload(BaseModel):
    """A file, with the options of `tingchao index`."""

    file: UploadFile
    map: list[str] = Field(
        default=[], description="COLUMN=FIELD, or SHEET!COLUMN=FIELD. Repeatable."
    )
    encoding: str = Field(default="", max_length=40)
    format: Format | Literal[""] = ""
    date_order: DateOrder | Literal[""] = ""
    time_zone: str = Field(default="", max_length=60)
    crawl_date: str = Field(default="", max_length=60)
    keep_html: bool = False
    header: bool | None = Field(default=None, description="Whether tables have one. Detected.")
    skip_sheet: list[str] = Field(default=[], description="A sheet to leave out. Repeatable.")
    forget: bool = Field(default=False, description="Drop what is remembered for these headers.")

    def preview(self, service: Service, language: Language | None = None) -> Preview:
        name, options = self.file.filename or "", self._options(service)
        memory = memory_of(service.store, service.zone, learns=False)
        return preview_upload(service.store, self.file.file, name, options, memory, language)

    def run(self, request: Request, language: Language | None = None) -> Iterator[ImportStatus]:
        service, change = request.app.state.service, request.state.change
        name, options = self.file.filename or "upload", self._options(service)
        memory = memory_of(service.store, service.zone)
        statuses = import_upload(
            service.store,
            self.file.file,
            name,
            options,
            memory,
            language,
            change.by,
            partial(_end, change),
        )
        take_change(request)  # The import outlives the request, whose status says nothing of it.
        return statuses

    def _options(self, service: Service) -> ReadOptions:
        options = ReadOptions(
            zone=zone_named(self.time_zone) if self.time_zone else service.zone,
            encoding=self.encoding or None,
            format=self.format or None,
            columns=column_map_of(filter(None, self.map)),
            date_order=self.date_order or None,
            keep_html=self.keep_html,
            header=self.header,
            skipped_sheets=tuple(self.skip_sheet),
            forget=self.forget,
        )
        return replace(options, crawled_at=parse_time(self.crawl_date, options))


def _end(change: Change, last: ImportStatus) -> None:
    change.count(**import_counts(last))
    if last.state == "finished" and not (last.new or last.updated or last.unchanged):
        change.changed_nothing()
    change.end("done" if last.state == "finished" else "failed", last.failure)


Uploaded = Annotated[Upload, Form(media_type="multipart/form-data")]


@router.post("/preview")
def preview_file(service: CurrentService, upload: Uploaded) -> Preview:
    """The columns of each table, and what its first 200 rows give. Nothing is written."""
    return upload.preview(service)


@router.post("", response_model=ImportStatus)
def import_file(
    request: Request,
    upload: Uploaded,
    progress: Annotated[bool, Query(description="Stream each status as a line of JSON.")] = False,
) -> ImportStatus | StreamingResponse:
    """Import a file of up to 1,024 MB. Bad rows are rejected while the rest goes in."""
    statuses = upload.run(request)
    if progress:
        lines = (status.model_dump_json() + "\n" for status in statuses)
        return StreamingResponse(lines, media_type="application/x-ndjson")
    return deque(statuses, maxlen=1).pop()


MAX_SKIPPED = 9_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class PastImport(ImportRecord):
    undoable: bool
    undo_until: datetime | None = Field(description="After this, clean-up lets it expire.")

    @classmethod
    def of(cls, record: ImportRecord, service: Service) -> "PastImport":
        until = record.undoable_until(service.undo_days)
        return cls(**dict(record), undoable=record.can_be_undone, undo_until=until)


class ImportDetails(PastImport):
    standing: int = Field(description="Articles that are still as it wrote them.")
    rejects_kept: int = Field(description="Rejected rows that can be downloaded.")
    rejects_fit_workbook: bool


class PastImports(BaseModel):
    imports: list[PastImport]
    total: int


@router.get("")
def list_imports(
    service: CurrentService,
    size: Annotated[int, Query(ge=1, le=1_000)] = 100,
    skip: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0,
    way: Way | None = None,
) -> PastImports:
    """Newest first."""
    records, total = past_imports(service.store, size, skip, way)
    return PastImports(imports=[PastImport.of(each, service) for each in records], total=total)


@router.get("/{import_id}")
def get_import(service: CurrentService, import_id: str) -> ImportDetails:
    past = PastImport.of(find_import(service.store, import_id), service)
    standing = articles_standing(service.store, import_id)
    kept, fit = count_rejects(service.store, import_id)
    return ImportDetails(
        **dict(past), standing=standing, rejects_kept=kept, rejects_fit_workbook=fit
    )


@router.get("/{import_id}/rejects", response_class=StreamingResponse)
def download_import_rejects(
    service: CurrentService,
    import_id: str,
    format: Literal["jsonl", "xlsx"] = "jsonl",
    language: Language = "en",
) -> Response:
    """Its rejected rows, each with the reason. Mend the file and import it."""
    store, record = service.store, find_import(service.store, import_id)
    headers = {"content-disposition": f'attachment; filename="{record.id}.rejects.{format}"'}
    if format == "xlsx":
        return Response(rejects_as_workbook(store, record.id, language), 200, headers, _XLSX)
    lines = rejects_as_lines(store, record.id, language)
    return StreamingResponse(lines, 200, headers, "application/x-ndjson")


@router.post("/{import_id}/undo")
def undo(service: CurrentService, change: CurrentChange, import_id: str) -> PastImport:
    """Remove what it added and put back what it replaced. Safe to repeat.

    Later edits stay, and so does what another import held too.
    """
    return PastImport.of(undo_counting(service.store, import_id, change), service)
