"""Routes that read, write and delete articles."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from corpus.errors import InputError, OverLimit
from indexer.files import Entry, ReadOptions
from indexer.files.articles import entry_from_record, time_in_record
from indexer.history.recording import Recording
from indexer.writing.writer import delete_article, write_entries
from monitoring.changes import import_counts
from search.stories.articles import ArticleView, find_article
from workbench.auditing import CurrentChange
from workbench.dependencies import CurrentService

MAX_BATCH = 1_000
_EXAMPLE = {"id": "a1", "title": "城东恢复供水", "source": "云溪日报"}

router = APIRouter(prefix="/api/articles", tags=["articles"])


class WriteReceipt(BaseModel):
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    blocked: int = Field(default=0, description="Not written, for their source or author.")
    import_id: str | None = Field(default=None, description="Null if there is nothing to record.")
    ids: list[str] = Field(description="The id that each article got, in the order sent.")
    warnings: list[str] = Field(default=[], description="Unread times, taken ids, texts replaced.")


@router.post("")
def add_articles(
    service: CurrentService,
    records: Annotated[list[dict[str, Any]], Body(max_length=MAX_BATCH, examples=[[_EXAMPLE]])],
    change: CurrentChange,
) -> WriteReceipt:
    """Add or replace up to 1,000 articles, which are searchable on return.

    Fields are read as `tingchao index` reads them. If any article is faulty, none is written.
    """
    options = ReadOptions(zone=service.zone)
    entries = [_entry(place, record, options) for place, record in enumerate(records)]
    recording = Recording(service.store, "api", by=change.by)
    stored = write_entries(service.store, entries, recording, service.writes)
    warnings = [
        f"The article at index {place} was left undated: its published_at is {written!r}."
        for place, entry in enumerate(entries)
        if not entry.article.published_at and (written := time_in_record(records[place], options))
    ]
    ids = [got or sent.article.id for got, sent in zip(stored.ids, entries, strict=True)]
    warnings += [notice.message for notice in stored.notices]
    told = {"ids": ids, "warnings": warnings, "import_id": recording.id}
    receipt = WriteReceipt.model_validate({**told, **stored.outcomes})
    change.total(**import_counts(receipt))
    return receipt


@router.get("/{article_id:path}")
def get_article(service: CurrentService, article_id: str) -> ArticleView:
    return find_article(service, article_id)


@router.delete("/{article_id:path}", status_code=204)
def remove_article(service: CurrentService, article_id: str) -> None:
    """Delete an article. Its copies stay."""
    delete_article(service.store, find_article(service, article_id).id)


def _entry(place: int, record: dict[str, Any], options: ReadOptions) -> Entry:
    try:
        return entry_from_record(record, options)
    except InputError as error:
        kind = OverLimit if isinstance(error, OverLimit) else InputError
        raise kind(f"Nothing was written. Fix the article at index {place}: {error}") from error
