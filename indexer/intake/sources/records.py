"""A source as it is stored: a subscription, a watched folder or a Kafka topic."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, Self

import xxhash
from pydantic import Field

from corpus.errors import NotFound
from engine.records import Record, Records
from engine.store import Store
from indexer.intake.sources.health import Haul, Health, SourceFailed, Trouble, utc_now
from indexer.intake.subscriptions.plans import Position, Subscription
from indexer.valid_text import valid_text

SourceKind = Literal["subscription", "folder", "kafka"]


class Source(Record):
    KIND = "sources"

    kind: SourceKind
    name: str
    health: Health
    told: dict[str, datetime] = Field(default={}, description="The last alerted episodes.")

    subscription: Subscription | None = None
    position: Position = Position()
    due_at: datetime | None = Field(default=None, description="Of a subscription's next poll.")
    held_until: datetime | None = Field(default=None, description="By a server's Retry-After.")

    @classmethod
    def new(cls, kind: SourceKind, place: str, name: str = "") -> Self:
        """The same place is always the same source."""
        place = valid_text(place)
        source_id = xxhash.xxh3_64_hexdigest(f"{kind} {place}".encode())
        return cls(id=source_id, kind=kind, name=name or place, health=Health(since=utc_now()))

    @property
    def is_paused(self) -> bool:
        return bool(self.subscription and self.subscription.paused)

    def trouble(self, now: datetime) -> Trouble | None:
        health = self.health
        if self.subscription:  # While the service was away, the feed may well have had news.
            now = max(filter(None, (health.since, health.succeeded_at, health.failed_at)))
        return None if self.is_paused else health.trouble(now)


def all_sources(store: Store) -> list[Source]:
    return list(Records(store, Source).find())


def find_source(store: Store, source_id: str) -> Source:
    return _found(Records(store, Source).get(source_id), source_id)


def change_source(store: Store, source_id: str, change: Callable[[Source], Source]) -> Source:
    return _found(Records(store, Source).update(source_id, change), source_id)


def note_look(store: Store, source: Source, haul: Haul, failure: SourceFailed | None) -> None:
    """For a folder or a topic, which becomes a source by being looked at."""

    def noted(stored: Source) -> Source:
        health = stored.health.with_haul(now := utc_now(), haul)
        return stored.but(
            health=health.after_failure(now, failure) if failure else health.after_success(now)
        )

    Records(store, Source).update(source.id, noted, absent=source)


def _found(source: Source | None, source_id: str) -> Source:
    if source is None:
        raise NotFound(f"There is no source with the id {source_id[:100]!r}.")
    return source
