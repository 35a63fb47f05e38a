"""Reading a topic. Its offsets are stored after the write, and a write can be repeated.

The group only shares out the partitions. Reading resumes at the last message that was read, and
if that is no longer the same, the topic was truncated or made anew and is read from its start.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import xxhash
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient

from corpus.errors import InputError
from engine.store import Store
from indexer.files import Place, Rejection
from indexer.history.set_aside import set_aside
from indexer.intake.kafka.messages import Cargo
from indexer.intake.kafka.offsets import LastRead, StoredOffsets, group_to_join, was_read_by_group
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.sources.records import note_look
from phrases import say

_BATCH = 1_000
_WAIT_SECONDS = 0.5
_PROBE_PAUSE = 10.0
_PROBE_SECONDS = 5.0
# Kafka gives up on a killed member after 45 seconds, unless it is set up otherwise.
_HANDOVER_SECONDS = 60.0
_LATEST_MILLIS = 2**47

_log = logging.getLogger("tingchao.sources")

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    haul: Haul
    failure: SourceFailed | None
    is_at_end: bool
    """The topic has been read to its end, but for what is left to another member."""


@dataclass(frozen=True)
class TopicConsumer(Generic[T]):
    store: Store
    topic: Topic
    cargo: Cargo[T]

    def steps(self) -> Generator[Step, None, None]:
        """A step about twice a second, for ever. Close the generator to leave the group."""
        probe_at, failure = 0.0, None
        with closing(_Member(self.store, self.topic)) as member:
            while True:
                haul = Haul()
                if messages := member.take():
                    haul, failure = self._write(messages), None
                    note_look(self.store, self.topic.source, haul, None)
                    member.advance(messages)
                elif time.monotonic() >= probe_at:
                    failure, probe_at = member.probe(), time.monotonic() + _PROBE_PAUSE
                    note_look(self.store, self.topic.source, haul, failure)
                yield Step(haul, failure, not failure and member.is_at_end())

    def _write(self, messages: Sequence[Message]) -> Haul:
        items = [
            item
            for each in messages
            for item in self.cargo.unload(each.value() or b"", _place(each), _sent_at(each))
        ]
        bad = [each for each in items if isinstance(each, Rejection)]
        good = [each for each in items if not isinstance(each, Rejection)]
        set_aside(self.store, self.topic.source.id, bad)
        return replace(self.cargo.write(good) if good else Haul(), rejected=len(bad))


class _Member:
    """One stay in the group. Its partitions are kept where the stored offsets say."""

    _offsets: StoredOffsets
    """Once a broker has answered, and before any partition is held."""

    def __init__(self, store: Store, topic: Topic) -> None:
        self._store, self._topic = store, topic
        self._has_joined = False
        self._finished: dict[int, bool] = {}
        self._partitions: set[int] = set()
        self._rebalanced_at = float("inf")
        self._taken: dict[int, list[Message]] = defaultdict(list)
        self._complaint: str | None = None
        self._connection_error: KafkaError | None = None
        self._goes_on_from_group = was_read_by_group(store, topic)
        self._consumer = self._client(group := group_to_join(store, topic))
        self._describer = AdminClient(topic.configuration(group))
        self._topic_id: str | None = None
        self._has_controller = False

    def is_at_end(self) -> bool:
        """It waits a while for partitions that may be on their way, as a killed member's are."""
        waited = time.monotonic() - self._rebalanced_at
        if not (self._finished or waited > _PROBE_PAUSE):
            return False
        others = self._partitions - self._finished.keys()
        if others and waited < _HANDOVER_SECONDS and self._has_unread(others):
            return False
        return all(self._finished.values())

    def close(self) -> None:
        self._consumer.close()

    def take(self) -> list[Message]:
        self._taken.clear()
        ends: dict[int, int] = {}
        deadline = time.monotonic() + _WAIT_SECONDS
        for _ in range(_BATCH):
            if (message := self._consumer.poll(max(deadline - time.monotonic(), 0))) is None:
                break
            partition = message.partition() or 0
            if (error := message.error()) is None:
                self._finished[partition] = False
                self._taken[partition].append(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                self._finished[partition], ends[partition] = True, message.offset() or 0
            else:
                self._complaint = error.str()
        if self._taken and self._notice_new_id():
            return []
        if anew := [each for each in self._finished if self._is_another(each, ends.get(each))]:
            _log.warning("%s was truncated or made anew, and is read again.", self._topic.name)
            self._seek({*anew, *self._offsets.advance(dict.fromkeys(anew))})
        return [message for partition in self._taken for message in self._unread(partition)]

    def advance(self, written: Sequence[Message]) -> None:
        moves = {each.partition() or 0: each for each in written}
        self._seek(self._offsets.advance({at: _last_read(each) for at, each in moves.items()}))
        try:  # Only for the tools that show a group's lag.
            ahead = [self._at(at, (each.offset() or 0) + 1) for at, each in moves.items()]
            self._consumer.commit(offsets=ahead, asynchronous=False)
        except KafkaException as error:  # As when the partition has just passed to another.
            _log.debug("The group's offsets lag behind: %s", error.args[0].str())

    def probe(self) -> SourceFailed | None:
        """The client retries in silence, so a dead broker would pass for an idle topic."""
        complaint, self._complaint = self._complaint, None
        try:
            cluster = self._consumer.list_topics(self._topic.name, _PROBE_SECONDS)
            found = cluster.topics[self._topic.name]
            complaint = found.error.str() if found.error else complaint
            self._partitions, self._connection_error = set(found.partitions), None
            self._has_controller = cluster.controller_id in cluster.brokers
            self._notice_new_id()
            if self._has_joined:
                self._seek(self._offsets.advance({}))
            elif not found.error:
                self._join(cluster.cluster_id or "")
        except KafkaException as error:
            if not self._has_joined:  # Only a poll hands over why the connection has failed.
                self._consumer.poll(0)
            consumer_said = (self._connection_error or error.args[0]).str()
            complaint = f"No broker answers at {self._topic.brokers} ({consumer_said})"
        return SourceFailed("kafka", f"{complaint}.") if complaint else None

    def _join(self, cluster: str) -> None:
        self._offsets = StoredOffsets(self._store, self._topic, cluster, self._first_offsets)
        self._consumer.subscribe(
            [self._topic.name], on_assign=self._on_assign, on_revoke=self._on_revoke
        )
        self._has_joined = True

    def _first_offsets(self) -> dict[int, LastRead]:
        starts: dict[int, int] = {}
        if self._topic.starts_at_end:
            starts = {each: self._watermarks(each)[1] for each in self._partitions}
        if self._goes_on_from_group:
            with closing(self._client(self._topic.former_group)) as former:
                committed = former.committed([*map(self._at, self._partitions)], _PROBE_SECONDS)
            if refusal := next((each.error for each in committed if each.error), None):
                raise KafkaException(refusal)
            starts |= {each.partition: each.offset for each in committed if each.offset >= 0}
        return {each: LastRead(offset=start - 1) for each, start in starts.items() if start}

    def _has_unread(self, partitions: Collection[int]) -> bool:
        self._seek(self._offsets.advance({}))
        unread_from = {each: last.offset + 1 for each, last in self._offsets.last_read.items()}
        try:
            spans = ((each, *self._watermarks(each)) for each in partitions)
            return any(max(first, unread_from.get(each, 0)) != end for each, first, end in spans)
        except KafkaException:  # The next probe tells why.
            return True

    def _notice_new_id(self) -> bool:
        """If the topic has one, go back to the last messages that were read, to compare them.

        The client would go on at its old offsets in a topic that was made anew under it.
        """
        if not self._has_controller:  # The client asks only the controller, and would wait for one.
            return False
        name, known = self._topic.name, self._topic_id
        asked = self._describer.describe_topics(
            TopicCollection([name]), request_timeout=_PROBE_SECONDS
        )
        try:
            self._topic_id = str(asked[name].result().topic_id)
        except KafkaException:
            self._topic_id = None
        if is_new := self._topic_id != known:
            self._seek([*self._finished])
        return is_new

    def _is_another(self, partition: int, end: int | None) -> bool:
        """Whether the partition lacks what we read of it, and not for being old."""
        if not (last := self._offsets.last_read.get(partition)):
            return False
        if not (taken := self._taken.get(partition)):
            return end is not None and end <= last.offset
        first = _last_read(taken[0])
        is_changed = first.offset == last.offset and last.digest not in ("", first.digest)
        return is_changed or first.offset < last.offset

    def _unread(self, partition: int) -> list[Message]:
        taken = self._taken[partition]
        if not (last := self._offsets.last_read.get(partition)):
            return taken
        if (taken[0].offset() or 0) > last.offset + 1:  # Compaction and transactions skip too.
            self._tell_of_loss(partition, last)
        return taken[taken[0].offset() == last.offset :]

    def _tell_of_loss(self, partition: int, last: LastRead) -> None:
        try:
            lost = self._watermarks(partition)[0] - last.offset - 1
        except KafkaException as error:
            raise SourceFailed("kafka", f"{error.args[0].str()}.") from None
        if lost > 0:
            said = f"Kafka deleted messages of partition {partition} before they were read: {lost}."
            _log.warning("%s: %s", self._topic.name, said)
            note_look(self._store, self._topic.source, Haul(), SourceFailed("kafka", said))

    def _seek(self, partitions: Collection[int]) -> None:
        for partition in self._finished.keys() & partitions:
            try:
                self._consumer.seek(self._resumed(partition))
            except KafkaException as error:
                raise SourceFailed("kafka", f"{error.args[0].str()}.") from None
            self._finished[partition] = False
            self._taken.pop(partition, None)

    def _on_assign(self, consumer: Consumer, assigned: list[TopicPartition]) -> None:
        self._seek(self._offsets.advance({}))
        resumed = [self._resumed(each.partition) for each in assigned]
        if self._topic.is_assigned_in_parts:
            consumer.incremental_assign(resumed)
        else:
            consumer.assign(resumed)
        self._finished |= {each.partition: False for each in assigned}
        self._rebalanced_at = time.monotonic()

    def _on_revoke(self, _: Consumer, revoked: list[TopicPartition]) -> None:
        self._rebalanced_at = time.monotonic()
        for each in revoked:
            self._finished.pop(each.partition, None)
            self._taken.pop(each.partition, None)

    def _on_error(self, error: Any) -> None:
        if error.fatal():
            raise SourceFailed("kafka", error.str())
        # A broker that refuses a password also hangs up, which says less.
        known = self._connection_error
        is_refused = known is not None and known.code() == KafkaError._AUTHENTICATION
        if error.code() != KafkaError._ALL_BROKERS_DOWN and not is_refused:
            self._connection_error = error

    def _client(self, group: str) -> Consumer:
        try:
            return Consumer(self._topic.configuration(group) | {"error_cb": self._on_error})
        except KafkaException as error:
            raise InputError(say("source_error.kafka_options", cause=error.args[0].str())) from None

    def _resumed(self, partition: int) -> TopicPartition:
        last = self._offsets.last_read.get(partition)
        return self._at(partition, last.offset if last else OFFSET_BEGINNING)

    def _at(self, partition: int, offset: int = OFFSET_BEGINNING) -> TopicPartition:
        return TopicPartition(self._topic.name, partition, offset)

    def _watermarks(self, partition: int) -> tuple[int, int]:
        return self._consumer.get_watermark_offsets(self._at(partition), _PROBE_SECONDS)


def _last_read(message: Message) -> LastRead:
    told_by = b"%d %b" % (message.timestamp()[1], message.value() or b"")
    return LastRead(offset=message.offset() or 0, digest=xxhash.xxh3_64_hexdigest(told_by))


def _place(message: Message) -> Place:
    return Place(f"{message.topic()}, partition {message.partition()}, offset {message.offset()}")


def _sent_at(message: Message) -> datetime | None:
    _, millis = message.timestamp()
    return datetime.fromtimestamp(millis / 1000, UTC) if 0 < millis < _LATEST_MILLIS else None
