"""What readers did: the event, storing it once, and a reader's wish to be forgotten."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, get_args

import orjson
import xxhash
from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)

from corpus.article import MAX_ID_BYTES
from corpus.errors import InputError
from engine.consents import change_consent, declined_among, remove_histories
from engine.gateway import put_action
from engine.store import Store
from phrases import say

Action = Literal["view", "like", "bookmark", "comment", "follow", "share"]
ACTIONS: tuple[Action, ...] = get_args(Action)
MAX_READER_CHARS = 200
_CLOCK_SKEW = timedelta(minutes=5)


class Event(BaseModel):
    """One action of one reader on one article, which need not be imported yet."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    user_id: Annotated[str, StringConstraints(min_length=1, max_length=MAX_READER_CHARS)]
    item_id: Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_BYTES)]
    action: Action = "view"
    timestamp: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @field_validator("action", mode="before")
    @classmethod
    def _known(cls, action: object) -> str:
        if (name := str(action).strip().lower()) not in ACTIONS:
            raise ValueError(
                say(
                    "article_error.unknown_action",
                    action=str(action)[:50],
                    actions=", ".join(ACTIONS),
                )
            )
        return name

    @field_validator("timestamp")
    @classmethod
    def _in_the_past(cls, moment: datetime) -> datetime:
        # The newest event sets "now", so one from the future would age all the others.
        if moment > datetime.now(UTC) + _CLOCK_SKEW:
            raise ValueError(say("article_error.future_time", time=moment.isoformat()))
        if moment < datetime.fromtimestamp(0, UTC):
            raise ValueError(say("article_error.early_time", time=moment.isoformat()))
        return moment

    @property
    def millis(self) -> int:
        return round(self.timestamp.timestamp() * 1000)

    @property
    def id(self) -> str:
        identity = [self.user_id, self.item_id, self.action, self.millis]
        return xxhash.xxh3_128_hexdigest(orjson.dumps(identity))


def event_of(fields: Mapping[str, object]) -> Event:
    """A field that is None counts as left out."""
    try:
        return Event.model_validate({name: it for name, it in fields.items() if it is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(map(str, fault["loc"]))[:50]
        raise InputError(f"{field}: {fault['msg'].removeprefix('Value error, ')}.") from None


def record_events(store: Store, events: Sequence[Event], *, wait: bool = False) -> int:
    """Store the events in one bulk and return how many were new. Those who declined have none.

    They are durable on return, and count within a second; with `wait`, on return.
    """
    index = store.index("events")
    with willing_among(store, {event.user_id for event in events}) as willing:
        by_id = {event.id: event for event in events if event.user_id in willing}
        # An event sent again keeps its first arrival, or it would look new to the live path.
        known = store.engine.get(index, list(by_id), ["arrival"])
        arrival = {"arrival": time.time_ns() // 1000}
        store.engine.bulk(
            put_action(index, key, event.model_dump() | {"timestamp": event.millis} | arrival)
            for key, event in by_id.items()
            if key not in known
        )
    if wait:
        store.engine.refresh(index)
    return len(by_id) - len(known)


@contextmanager
def willing_among(store: Store, user_ids: Collection[str]) -> Iterator[set[str]]:
    """The readers who may be recorded in the block. One who declines meanwhile is left no trace."""
    yield (willing := set(user_ids) - declined_among(store, user_ids))
    if late := declined_among(store, willing):
        remove_histories(store, {"terms": {"user_id": sorted(late)}})


def choose_recording(store: Store, user_id: str, *, on: bool) -> None:
    """For a user's account. Declining also deletes what was recorded."""
    change_consent(store, user_id, recording=on)
    if not on:
        forget_reader(store, user_id)


def has_events(store: Store, user_id: str) -> bool:
    store.engine.refresh(index := store.index("events"))
    return store.engine.count(index, {"term": {"user_id": user_id}}) > 0


def forget_reader(store: Store, user_id: str) -> int:
    """Delete a reader's events and impressions, and return how many there were."""
    change_consent(store, user_id, forgotten_at=datetime.now(UTC))
    return remove_histories(store, {"term": {"user_id": user_id}})
