"""From a Kafka message to what is written, or to the reason why it is set aside."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

import orjson

from corpus.article import Article
from corpus.errors import InputError
from engine.store import Store
from indexer.files import Place, ReadOptions, Rejection, article_from_record
from indexer.files.reports import Record
from indexer.intake.sources.health import Haul
from indexer.writer import write_articles

T = TypeVar("T")


@dataclass(frozen=True)
class Cargo(Generic[T]):
    """What a topic carries. A message may come twice, and must then change nothing."""

    read: Callable[[Record, datetime | None], T]
    """Takes a JSON object and its message's time. Raises `InputError`."""
    write: Callable[[Sequence[T]], Haul]

    def unload(
        self, value: bytes, place: Place, sent_at: datetime | None
    ) -> Iterator[T | Rejection]:
        """A message is one JSON object, or an array of them."""
        try:
            sent = orjson.loads(value.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            cause = f"The message is not JSON in UTF-8: {error}."
            yield Rejection(place, cause, value.decode(errors="backslashreplace"))
            return
        for record in sent if isinstance(sent, list) else [sent]:
            try:
                if not isinstance(record, dict):
                    raise InputError("Expected a JSON object, in braces.")
                yield self.read(record, sent_at)
            except InputError as error:
                original = record if isinstance(record, dict) else value.decode()
                yield Rejection(place, str(error), original)


def articles_cargo(store: Store, options: ReadOptions) -> Cargo[Article]:
    def write(articles: Sequence[Article]) -> Haul:
        outcomes = write_articles(store, articles)
        ids = [each.id for each in reversed(articles)]
        return Haul(outcomes["new"], outcomes["updated"], outcomes["unchanged"], ids=ids)

    return Cargo(lambda record, _: article_from_record(record, options), write)
