"""Routes that read, write and delete articles."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from corpus.errors import InputError, OverLimit
from indexer.files import Entry, ReadOptions
from indexer.files.articles import entry_from_record, time_in_record
from indexer.history.recording import Recording
from indexer.identities import Identities
from indexer.writer import delete_article, write_articles
from search.access.callers import LOCAL
from search.stories.articles import ArticleView, find_article
from search.web.dependencies import CurrentCaller, CurrentService

MAX_BATCH = 1_000

router = APIRouter(prefix="/api/articles", tags=["articles"])


class WriteReceipt(BaseModel):
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    blocked: int = Field(default=0, description="Not written, for their source or author.")
    import_id: str | None = Field(default=None, description="Null if there is nothing to record.")
    ids: list[str] = Field(description="Each article's id, given or derived, in the order sent.")
    warnings: list[str] = Field(default=[], description="Unread times, and texts wholly replaced.")


@router.post("")
def add_articles(
    service: CurrentService,
    records: Annotated[
        list[dict[str, Any]],
        Body(examples=[[{"id": "a1", "title": "城东恢复供水", "source": "云溪日报"}]]),
    ],
    caller: CurrentCaller = LOCAL,
) -> WriteReceipt:
    """Add or replace up to 1,000 articles, which are searchable on return.

    Fields are read as `tingchao index` reads them. If any article is faulty, none is written.
    """
    if len(records) > MAX_BATCH:
        raise OverLimit(f"The batch is over the limit of {MAX_BATCH:,} articles. Send it in parts.")
    options = ReadOptions(zone=service.zone)
    entries = [_entry(place, record, options) for place, record in enumerate(records)]
    identities = Identities(service.store)
    articles = identities.settled(entries)
    recording = Recording(service.store, "api", by=caller.name)
    outcomes = write_articles(service.store, articles, recording, service.writes)
    warnings = [
        f"The article at index {place} was left undated: its published_at is {written!r}."
        for place, article in enumerate(articles)
        if not article.published_at and (written := time_in_record(records[place], options))
    ]
    ids = [article.id for article in articles]
    warnings += [notice.message for notice in identities.notices()]
    receipt = {"ids": ids, "warnings": warnings, "import_id": recording.id}
    return WriteReceipt.model_validate({**receipt, **outcomes})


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
