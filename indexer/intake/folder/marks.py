"""How far each watched file has been imported."""

from pydantic import Field

from engine.records import Record, remove_matching
from engine.store import Store
from phrases.fields import Said


class FileMark(Record):
    KIND = "watched_files"

    source: str
    changed: int = Field(default=0, description="The file's time, in nanoseconds.")
    length: int = Field(default=0, description="The bytes that were read.")
    digest: str = Field(default="", description="Of those, to tell growth from a rewrite.")
    rows: int = Field(default=0, description="The rows that were surely whole.")
    last_row: str = Field(default="", description="A digest of the last of them.")
    loose: str | None = Field(default=None, description="The article whose row had no end.")
    loose_digest: str = ""
    error: Said | None = None


def forget_files(store: Store, source_id: str) -> None:
    remove_matching(store, FileMark.KIND, {"term": {"source": source_id}})
