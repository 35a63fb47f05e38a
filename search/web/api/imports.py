"""Routes that import an uploaded file."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from indexer.files import ReadOptions, column_map_of, parse_time
from indexer.files.messages import Language
from indexer.files.options import DateOrder, Format, zone_named
from indexer.intake.previews import Preview, preview_upload
from indexer.intake.remembered import memory_of
from indexer.intake.uploads import ImportStatus, import_upload
from search.access.callers import LOCAL
from search.service import Service
from search.web.dependencies import CurrentCaller, CurrentService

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
        return preview_upload(self.file.file, name, options, memory, language)

    def run(
        self, service: Service, language: Language | None = None, by: str = ""
    ) -> Iterator[ImportStatus]:
        name, options = self.file.filename or "upload", self._options(service)
        memory = memory_of(service.store, service.zone)
        return import_upload(service.store, self.file.file, name, options, memory, language, by)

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


Uploaded = Annotated[Upload, Form(media_type="multipart/form-data")]


@router.post("/preview")
def preview_file(service: CurrentService, upload: Uploaded) -> Preview:
    """The columns of each table, and what its first 200 rows give. Nothing is written."""
    return upload.preview(service)


@router.post("", response_model=ImportStatus)
def import_file(
    service: CurrentService,
    upload: Uploaded,
    progress: Annotated[bool, Query(description="Stream each status as a line of JSON.")] = False,
    caller: CurrentCaller = LOCAL,
) -> ImportStatus | StreamingResponse:
    """Import a file of up to 1,024 MB. Bad rows are rejected while the rest goes in."""
    statuses = upload.run(service, by=caller.name)
    if progress:
        lines = (status.model_dump_json() + "\n" for status in statuses)
        return StreamingResponse(lines, media_type="application/x-ndjson")
    return deque(statuses, maxlen=1).pop()
