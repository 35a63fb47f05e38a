"""Which topic is read, and how. Needs no Kafka client."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from indexer.intake.sources.records import Source

_DEFAULTS = {
    "auto.offset.reset": "earliest",
    # A killed consumer's partitions pass to another after this long.
    "session.timeout.ms": 10_000,
    # The client's errors are reported once, by us, and not at each of its retries.
    "log_level": 2,
}
_REQUIRED = {"enable.auto.commit": False, "enable.partition.eof": True}


@dataclass(frozen=True)
class Topic:
    name: str
    brokers: str
    group: str
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """librdkafka's own, such as those for SASL and TLS."""

    @cached_property
    def source(self) -> Source:
        return Source.new("kafka", f"{self.name} {self.group}", self.name)

    def configuration(self) -> dict[str, Any]:
        ours = {"bootstrap.servers": self.brokers, "group.id": self.group}
        return {**_DEFAULTS, **self.options, **_REQUIRED, **ours}
