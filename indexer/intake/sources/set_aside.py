"""Rows and messages that a source could not read, kept with the reason until someone looks."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

import xxhash

from engine.records import Record, Records, remove_matching
from engine.store import Store
from indexer.files import Rejection, text_of
from indexer.intake.sources.health import utc_now


class SetAside(Record):
    KIND = "set_aside"

    source: str
    at: datetime
    place: str
    cause: str
    original: str


def set_aside(store: Store, source_id: str, rejections: Sequence[Rejection]) -> None:
    """What is met again, as after a kill, is kept once."""
    Records(store, SetAside).put(*(_record(source_id, each) for each in rejections))


def set_aside_counts(store: Store, source_ids: Sequence[str]) -> dict[str, int]:
    if not (source_ids and store.is_used(SetAside.KIND)):
        return {}
    sources = {"terms": {"field": "source", "include": source_ids, "size": len(source_ids)}}
    body = {"size": 0, "aggs": {"sources": sources}}
    answer = store.engine.search(store.index(SetAside.KIND), body)
    return {each["key"]: each["doc_count"] for each in answer["aggregations"]["sources"]["buckets"]}


def set_aside_lines(store: Store, source_id: str) -> Iterator[str]:
    """JSON Lines that can be mended and imported, with each reason in a comment."""
    for each in Records(store, SetAside).find({"term": {"source": source_id}}, sort=["at"]):
        comment = " ".join(f"{each.place}: {each.cause}".split())
        row = each.original.replace("\r", " ").replace("\n", " ")
        yield from (f"# {comment}\n", f"{row}\n")


def clear_set_aside(store: Store, source_id: str) -> None:
    remove_matching(store, SetAside.KIND, {"term": {"source": source_id}})


def _record(source_id: str, rejection: Rejection) -> SetAside:
    row = rejection.original
    written = row if isinstance(row, str) else json.dumps(row, ensure_ascii=False, default=text_of)
    place, cause, original = (
        text.encode(errors="backslashreplace").decode()
        for text in (str(rejection.place), str(rejection.cause), written)
    )
    record_id = xxhash.xxh3_128_hexdigest(f"{source_id} {place} {original}".encode())
    return SetAside(
        id=record_id, source=source_id, at=utc_now(), place=place, cause=cause, original=original
    )
