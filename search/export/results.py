"""Every result of a search, as a file."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from corpus.dates import as_known
from corpus.document import TONE_AND_HEAT_FIELDS, StoredArticle, is_date_only
from corpus.outlets.credits import credited_origin
from engine.ahead import read_ahead
from engine.connection import Json
from phrases import translate
from search.export.files import Format, Headers, columns_of, file_of
from search.paging.hits import mention_of, tone_and_heat_of
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.paging.results import walk
from search.query.criteria import Search
from search.query.flags import Triage
from search.service import Service

_COLUMNS = columns_of(
    "result_column",
    id=20,
    title=50,
    source=14,
    published_at=18,
    copies=10,
    first_source=14,
    first_published_at=18,
    url=30,
    author=12,
    category=10,
    tags=12,
    story_id=18,
    content=60,
    extra=20,
    tone=8,
    tone_by=10,
    reposts=10,
    comments=10,
    likes=10,
    views=10,
    engagement=10,
)
_TRIAGE_COLUMNS = columns_of("triage_column", flag=10, assignee=10, notes=40)
_MENTION_COLUMNS = columns_of("mention_column", role=10, risk=10, evidence=60)
_WORDED_FIELDS = ("flag", "tone", "tone_by")


def export(
    service: Service, search: Search, file_format: Format, headers: Headers = "en"
) -> Iterator[bytes]:
    """The file in pieces. A faulty search raises here, before the first piece."""
    ranking, batches = walk(service, search)
    is_table = file_format != "jsonl"
    traced = read_ahead((batch, _earliest_documents(ranking, batch)) for batch in batches if batch)
    records = (record for each in traced for record in _records(ranking, *each, is_table))
    if headers == "zh" and is_table:
        records = (_in_chinese(record) for record in records)
    columns = (
        *_COLUMNS,
        *(_MENTION_COLUMNS if search.subject_id else ()),
        *(_TRIAGE_COLUMNS if search.flags_of else ()),
    )
    return file_of(records, columns, file_format, headers)


def _records(
    ranking: Ranking, results: list[Result], earliest: dict[int, Json], is_table: bool
) -> Iterator[Json]:
    zone = ranking.now.tzinfo or UTC

    def time_of(document: Json) -> date | None:
        """A table shows a date alone as a date. JSON has `date_only` beside the timestamp."""
        if not (moment := document.get("published_at")):
            return None
        date_only = is_table and is_date_only(document, zone)
        return as_known(datetime.fromisoformat(moment), date_only, zone)

    for result in results:
        stored = StoredArticle.from_document(result.hit.document, zone)
        first, mention = earliest[stored.story], mention_of(result, ranking)
        yield stored.article.model_dump() | {
            "published_at": time_of(result.hit.document),
            "story_id": stored.story_id,
            "copies": result.copies,
            "first_source": credited_origin(first["content"]) or first["source"] or first["author"],
            "first_published_at": time_of(first),
            **dict.fromkeys(TONE_AND_HEAT_FIELDS),
            **tone_and_heat_of(result, ranking, mention),
            **(mention.model_dump(include={"role", "risk", "evidence"}) if mention else {}),
            **(_triage_cells(ranking.flags.of(stored.story)) if ranking.flags else {}),
        }


def _earliest_documents(ranking: Ranking, results: list[Result]) -> dict[int, Json]:
    """By story, whether or not that copy matches. Most have one article, which is at hand."""
    by_age = ranking.everything(sort="oldest")
    found = {result.hit.document["story"]: result.hit.document for result in results}
    if copied := [story for story, size in by_age.sizes("story", found).items() if size > 1]:
        parts = ["content", "source", "author", "published_at", "date_only"]
        found |= by_age.best_documents("story", copied, parts)
    return found


def _triage_cells(triage: Triage) -> Json:
    notes = "\n".join(f"{act.at:%Y-%m-%d %H:%M} {act.by}: {act.note}" for act in triage.notes)
    flag = None if triage.flag == "none" else triage.flag
    return {"flag": flag, "assignee": triage.assignee, "notes": notes}


def _in_chinese(record: Json) -> Json:
    codes = {field: f"cell.{record[field]}" for field in _WORDED_FIELDS if record.get(field)}
    codes |= {field: f"{field}.{record[field]}" for field in ("role", "risk") if record.get(field)}
    return record | {field: translate(code, "zh") for field, code in codes.items()}
