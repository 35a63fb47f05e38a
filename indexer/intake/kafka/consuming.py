"""Reading a topic. Offsets are committed after the write, and a write can be repeated."""

import logging
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from corpus.errors import InputError
from engine.store import Store
from indexer.files import Place, Rejection
from indexer.intake.kafka.messages import Cargo
from indexer.intake.kafka.topics import Topic
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.sources.records import note_look
from indexer.intake.sources.set_aside import set_aside

_BATCH = 1_000
_WAIT_SECONDS = 0.5
_PROBE_PAUSE = 10.0
_PROBE_SECONDS = 5.0
_LATEST_MILLIS = 2**47

_log = logging.getLogger("tingchao.sources")

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    haul: Haul
    failure: SourceFailed | None
    is_at_end: bool
    """Every partition that we hold has been read to its end."""


class TopicConsumer(Generic[T]):
    def __init__(self, store: Store, topic: Topic, cargo: Cargo[T]) -> None:
        self._store, self._topic, self._cargo = store, topic, cargo
        self._unfinished: set[int | None] | None = None
        self._complaint: str | None = None
        self._connection_error = ""

    def steps(self) -> Generator[Step, None, None]:
        """A step about twice a second, for ever. Close the generator to leave the group."""
        try:
            consumer = Consumer(self._topic.configuration() | {"error_cb": self._on_error})
        except KafkaException as error:
            raise InputError(f"Kafka's options are refused: {error.args[0].str()}") from None
        probe_at, failure, self._unfinished = 0.0, None, None
        try:
            consumer.subscribe([self._topic.name], on_assign=self._on_assign)
            while True:
                haul = Haul()
                if messages := self._take(consumer):
                    haul, failure = self._write(messages), None
                    _commit(consumer, messages)
                    note_look(self._store, self._topic.source, haul, None)
                elif time.monotonic() >= probe_at:
                    failure, probe_at = self._probe(consumer), time.monotonic() + _PROBE_PAUSE
                    note_look(self._store, self._topic.source, haul, failure)
                yield Step(haul, failure, is_at_end=self._unfinished == set())
        finally:
            consumer.close()

    def _take(self, consumer: Consumer) -> list[Message]:
        messages = []
        for message in consumer.consume(_BATCH, _WAIT_SECONDS):
            unfinished = set() if self._unfinished is None else self._unfinished
            if (error := message.error()) is None:
                unfinished.add(message.partition())
                messages.append(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                unfinished.discard(message.partition())
            else:
                self._complaint = error.str()
        return messages

    def _write(self, messages: Sequence[Message]) -> Haul:
        items = [
            item
            for each in messages
            for item in self._cargo.unload(each.value() or b"", _place(each), _sent_at(each))
        ]
        bad = [each for each in items if isinstance(each, Rejection)]
        good = [each for each in items if not isinstance(each, Rejection)]
        set_aside(self._store, self._topic.source.id, bad)
        return replace(self._cargo.write(good) if good else Haul(), rejected=len(bad))

    def _probe(self, consumer: Consumer) -> SourceFailed | None:
        """The client retries in silence, so a dead broker would pass for an idle topic."""
        complaint, self._complaint = self._complaint, None
        try:
            found = consumer.list_topics(self._topic.name, _PROBE_SECONDS).topics[self._topic.name]
            complaint = found.error.str() if found.error else complaint
        except KafkaException as error:
            consumer_said = self._connection_error or error.args[0].str()
            complaint = f"No broker answers at {self._topic.brokers} ({consumer_said})"
        return SourceFailed("kafka", f"{complaint}.") if complaint else None

    def _on_assign(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self._unfinished = {each.partition for each in partitions}

    def _on_error(self, error: Any) -> None:
        if error.fatal():
            raise SourceFailed("kafka", error.str())
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._connection_error = error.str()


def _commit(consumer: Consumer, messages: Sequence[Message]) -> None:
    last = {each.partition(): each for each in messages}.values()
    offsets = [
        TopicPartition(each.topic() or "", each.partition() or 0, (each.offset() or 0) + 1)
        for each in last
    ]
    try:
        consumer.commit(offsets=offsets, asynchronous=False)
    except KafkaException as error:  # As when the partition has just passed to another consumer.
        _log.info("Some messages will be read again: %s", error.args[0].str())


def _place(message: Message) -> Place:
    return Place(f"{message.topic()}, partition {message.partition()}, offset {message.offset()}")


def _sent_at(message: Message) -> datetime | None:
    _, millis = message.timestamp()
    return datetime.fromtimestamp(millis / 1000, UTC) if 0 < millis < _LATEST_MILLIS else None
