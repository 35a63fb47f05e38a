"""A source as it is stored: a subscription, a watched folder or a Kafka topic."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, Self

import xxhash
from pydantic import Field, model_validator

from corpus.errors import NotFound
from engine.connection import Json
from engine.editing import Editable
from engine.records import Records
from engine.store import Store
from indexer.intake.sources.health import Haul, Health, SourceFailed, Trouble, utc_now
from indexer.intake.subscriptions.plans import Position, Subscription
from indexer.valid_text import valid_text
from outbound import Target
from phrases import edited, say

SourceKind = Literal["subscription", "folder", "kafka"]


class Source(Editable):
    KIND = "sources"

    kind: SourceKind
    name: str
    health: Health
    told: dict[str, datetime] = Field(default={}, description="The last alerted episodes.")

    subscription: Subscription | None = None
    position: Position = Position()
    due_at: datetime | None = Field(default=None, description="Of a subscription's next poll.")
    held_until: datetime | None = Field(default=None, description="By a server's Retry-After.")
    viewers_id: str | None = Field(default=None, description="Fixed by a change of address.")

    @classmethod
    def new(cls, kind: SourceKind, place: str, name: str = "") -> Self:
        """A folder or a topic. The same place is always the same source."""
        place = valid_text(place)
        return cls(
            id=_id_of(kind, place), kind=kind, name=name or place, health=Health(since=utc_now())
        )

    @model_validator(mode="after")
    def _quoting_no_address(self) -> Self:
        """Names and errors reach viewers and chat groups. Format 2 named a feed by its address."""
        if subscription := self.subscription:
            cut, error = subscription.without_address, self.health.error
            notes = tuple(edited(note, cut) for note in self.health.notes)
            said = {"error": error and edited(error, cut), "notes": notes}
            self.name, self.health = cut(self.name), self.health.model_copy(update=said)
            self.subscription = subscription.model_copy(update={"name": cut(subscription.name)})
        return self

    def editable(self) -> Json:
        return self.subscription.model_dump(exclude={"url"}) if self.subscription else {}

    @property
    def id_for_viewers(self) -> str:
        """Format 2 made ids of addresses, so guesses at a secret could be checked against them."""
        if self.subscription and self.id == _id_of(self.kind, self.subscription.place):
            return _id_of(self.kind, f"{self.subscription.site} {self.health.since.isoformat()}")
        return self.viewers_id or self.id

    def moved_to(self, url: str) -> Self:
        """It still knows the items that it has seen. What the old address did is forgotten."""
        assert self.subscription
        old, new = (Target.of(each).authority for each in (self.subscription.url, url))
        return self.but(
            subscription=self.subscription.model_copy(update={"url": url}),
            name=new if self.name == old else self.name,
            health=self.health.without_failures(),
            held_until=self.held_until if new == old else None,
            viewers_id=self.id_for_viewers,
        )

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
    """By its id, or by the one that viewers see."""
    source = Records(store, Source).get(source_id) or next(
        (each for each in all_sources(store) if each.id_for_viewers == source_id), None
    )
    return _found(source, source_id)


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


def _id_of(kind: SourceKind, place: str) -> str:
    return xxhash.xxh3_64_hexdigest(valid_text(f"{kind} {place}").encode())


def _found(source: Source | None, source_id: str) -> Source:
    if source is None:
        raise NotFound(say("source_error.missing", id=source_id[:100]))
    return source
