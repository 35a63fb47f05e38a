"""From a Kafka message to what is written, or to the reason why it is set aside."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic, TypeVar

import orjson
from more_itertools import chunked

from corpus.errors import InputError
from engine.store import Store
from indexer.files import Entry, Place, ReadOptions, Rejection
from indexer.files.articles import entry_from_record
from indexer.files.reports import Record
from indexer.history.recording import Recording
from indexer.intake.sources.health import Haul
from indexer.writing.identities import ENTRIES_AT_ONCE
from indexer.writing.writer import write_entries
from phrases import say

T = TypeVar("T")


@dataclass(frozen=True)
class Cargo(Generic[T]):
    """What a topic carries. A message may come twice, and must then change nothing."""

    read: Callable[[Record, Place, datetime | None], T]
    """Takes a JSON object and its message's place and time. Raises `InputError`."""
    write: Callable[[Sequence[T]], Haul]

    def unload(
        self, value: bytes, place: Place, sent_at: datetime | None
    ) -> Iterator[T | Rejection]:
        """A message is one JSON object, or an array of them."""
        try:
            sent = orjson.loads(value.removeprefix(BOM_UTF8))
        except orjson.JSONDecodeError as error:
            cause = f"The message is not JSON in UTF-8: {error}."
            yield Rejection(place, cause, value.decode(errors="backslashreplace"))
            return
        for record in sent if isinstance(sent, list) else [sent]:
            try:
                if not isinstance(record, dict):
                    raise InputError(say("source_error.not_an_object"))
                yield self.read(record, place, sent_at)
            except InputError as error:
                original = record if isinstance(record, dict) else value.decode()
                yield Rejection(place, str(error), original)


def articles_cargo(store: Store, options: ReadOptions, topic: str = "") -> Cargo[Entry]:
    recording = Recording(store, "kafka", topic, read=options)

    def read(record: Record, place: Place, _: datetime | None) -> Entry:
        # With a place of its own, a message is judged alike in whichever batch it comes again.
        return replace(entry_from_record(record, options), place=place)

    def write(entries: Sequence[Entry]) -> Haul:
        haul = Haul()
        for some in chunked(entries, ENTRIES_AT_ONCE):
            written = write_entries(store, some, recording)
            notes = [*map(str, written.notices)]
            haul += replace(
                Haul.of(written.outcomes, [*filter(None, written.ids[::-1])]), notes=notes
            )
        return haul

    return Cargo(read, write)
