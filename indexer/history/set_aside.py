"""Rows and messages that a source or an import could not read, kept with the reason for mending."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import xxhash
from pydantic import BaseModel

from corpus.errors import InputError
from engine.connection import Json
from engine.records import Record, Records, remove_matching
from engine.store import Store
from indexer.files import Place, Rejection
from indexer.files.rejects import READ_AS, row_as_text
from indexer.files.rejects_workbook import is_tabular, rejects_workbook
from phrases import Language, say, worded

# A workbook is made in memory.
MOST_IN_A_WORKBOOK = 20_000


class Cell(BaseModel):
    file: str = ""
    line: int | None = None
    sheet: str | None = None
    column: str | None = None


class SetAside(Record):
    KIND = "set_aside"

    source: str
    """Empty for the rows of a file that a person imported."""
    import_id: str = ""
    at: datetime
    place: str
    cause: str
    cause_zh: str = ""
    is_tabular: bool = False
    cell: Cell = Cell()
    original: str

    def cause_in(self, language: Language) -> str:
        return self.cause_zh if language == "zh" and self.cause_zh else self.cause

    def as_table_row(self, language: Language) -> Rejection:
        row, cell = json.loads(self.original), self.cell
        place, read_as = Place(cell.file, cell.line, cell.sheet), row.pop(READ_AS, "")
        return Rejection(place, self.cause_in(language), row, cell.column, read_as)


def set_aside(
    store: Store, source_id: str, rejections: Sequence[Rejection], import_id: str = ""
) -> None:
    """What is met again, as after a kill, is kept once."""
    Records(store, SetAside).put(*(_record(source_id, import_id, each) for each in rejections))


def set_aside_counts(store: Store, source_ids: Sequence[str]) -> dict[str, int]:
    if not (source_ids and store.is_used(SetAside.KIND)):
        return {}
    sources = {"terms": {"field": "source", "include": source_ids, "size": len(source_ids)}}
    body = {"size": 0, "aggs": {"sources": sources}}
    answer = store.engine.search(store.index(SetAside.KIND), body)
    return {each["key"]: each["doc_count"] for each in answer["aggregations"]["sources"]["buckets"]}


def set_aside_lines(store: Store, source_id: str) -> Iterator[str]:
    """JSON Lines that can be mended and imported, with each reason in a comment."""
    return _lines(store, {"term": {"source": source_id}}, "en")


def clear_set_aside(store: Store, source_id: str) -> None:
    remove_matching(store, SetAside.KIND, {"term": {"source": source_id}})


def count_rejects(store: Store, import_id: str) -> tuple[int, bool]:
    """How many of an import's rejected rows are kept, and whether they fit a workbook."""
    records, its_rows = Records(store, SetAside), _of_import(import_id)
    count = records.count(its_rows)
    tabular = {"bool": {"filter": [its_rows, {"term": {"is_tabular": True}}]}}
    return count, 0 < count <= MOST_IN_A_WORKBOOK and records.count(tabular) == count


def rejects_as_lines(store: Store, import_id: str, language: Language = "en") -> Iterator[str]:
    return _lines(store, _of_import(import_id), language)


def rejects_as_workbook(store: Store, import_id: str, language: Language = "en") -> bytes:
    if not count_rejects(store, import_id)[1]:
        raise InputError(say("import_error.rejects_too_large"))
    rows = Records(store, SetAside).find(_of_import(import_id), sort=["at"])
    return rejects_workbook((each.as_table_row(language) for each in rows), language)


def forget_rejects(store: Store, import_ids: Sequence[str]) -> None:
    """Those that a source set aside stay until they are cleared there."""
    theirs = [{"terms": {"import_id": import_ids}}, {"term": {"source": ""}}]
    remove_matching(store, SetAside.KIND, {"bool": {"filter": theirs}})


def _of_import(import_id: str) -> Json:
    return {"term": {"import_id": import_id}}


def _lines(store: Store, query: Json, language: Language) -> Iterator[str]:
    for each in Records(store, SetAside).find(query, sort=["at"]):
        comment = " ".join(f"{each.place}: {each.cause_in(language)}".split())
        row = each.original.replace("\r", " ").replace("\n", " ")
        yield from (f"# {comment}\n", f"{row}\n")


def _record(source_id: str, import_id: str, rejection: Rejection) -> SetAside:
    place, original = _storable(str(rejection.place)), _storable(row_as_text(rejection))
    file, line, sheet = rejection.place
    return SetAside(
        id=xxhash.xxh3_128_hexdigest(f"{source_id or import_id} {place} {original}".encode()),
        source=source_id,
        import_id=import_id,
        at=datetime.now(UTC),
        place=place,
        cause=_storable(str(rejection.cause)),
        cause_zh=_storable(worded(rejection.cause, "zh")),
        is_tabular=rejection.original is not None and is_tabular([rejection]),
        cell=Cell(
            file=_storable(file),
            line=line,
            sheet=sheet and _storable(sheet),
            column=rejection.column and _storable(rejection.column),
        ),
        original=original,
    )


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
