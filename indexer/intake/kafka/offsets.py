"""How far each topic has been read. It is kept with the data, so a restore takes both back."""

import secrets
from collections.abc import Callable, Mapping

import xxhash
from pydantic import BaseModel, Field

from engine.records import Record, Records
from engine.state import SharedValue
from engine.store import Store
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.records import Source


class LastRead(BaseModel):
    offset: int
    digest: str = ""
    """Of the message, to tell whether the partition is still the one that was read."""


class Offsets(Record):
    KIND = "offsets"

    last_read: dict[int, LastRead] = Field(default={}, description="By partition.")


class StoredOffsets:
    """One reader's view of them, which a restore or another reader can outdate."""

    def __init__(
        self, store: Store, topic: Topic, cluster: str, first: Callable[[], dict[int, LastRead]]
    ) -> None:
        """`first` gives the offsets of a topic that has none yet."""
        self._store, self._records = store, Records(store, Offsets)
        self._id = xxhash.xxh3_128_hexdigest(repr((cluster, topic.name, topic.group)).encode())
        if not self._records.get(self._id):
            self._records.update(self._id, lambda it: it, Offsets(id=self._id, last_read=first()))
        self._index = self._live_index()
        self.last_read: dict[int, LastRead] = {}

    def advance(self, moves: Mapping[int, LastRead | None]) -> set[int]:
        """None is a partition's start. Returns the partitions that are not where we took them."""

        def advanced(stored: Offsets) -> Offsets:
            if self._live_index() != self._index:  # What we wrote may have gone with a restore.
                return stored
            ours = {
                partition: move
                for partition, move in moves.items()
                if stored.last_read.get(partition) == self.last_read.get(partition)
            }
            return stored.but(last_read=_after(stored.last_read, ours))

        expected, index = _after(self.last_read, moves), self._live_index()
        stored = self._records.update(self._id, advanced, Offsets(id=self._id))
        self.last_read, self._index = stored.last_read if stored else {}, index
        partitions = expected.keys() | self.last_read.keys()
        return {each for each in partitions if expected.get(each) != self.last_read.get(each)}

    def _live_index(self) -> str:
        return self._store.live(Offsets.KIND).name


def group_to_join(store: Store, topic: Topic) -> str:
    """The default's ending is in no backup, so not even a restored copy shares it."""
    if named := topic.group or topic.options.get("group.id"):
        return str(named)
    own = _installation(store).update(lambda value: {"ending": secrets.token_hex(4)} | value)
    return f"{topic.former_group}-{own['ending']}"


def was_read_by_group(store: Store, topic: Topic) -> bool:
    """Whether format 2 read the topic into this very data, and left its offsets with Kafka.

    The first answer is kept, since any look from now on makes the topic a known source.
    """
    known = {topic.source.id: Records(store, Source).get(topic.source.id) is not None}
    own = _installation(store).update(lambda value: known | value)
    return bool(own[topic.source.id]) and not own.get("restored")


def distrust_groups(store: Store) -> None:
    """For a restore, after which Kafka's own offsets are ahead of the data."""
    _installation(store).update(lambda value: value | {"restored": True})


def _installation(store: Store) -> SharedValue:
    return SharedValue(store, "kafka")


def _after(
    last_read: Mapping[int, LastRead], moves: Mapping[int, LastRead | None]
) -> dict[int, LastRead]:
    return {partition: last for partition, last in {**last_read, **moves}.items() if last}
