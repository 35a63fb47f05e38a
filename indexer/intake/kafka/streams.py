"""Which topic is read, and how. Needs no Kafka client."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from indexer.intake.sources.records import Source

# The client's errors are reported once, by us, and not at each of its retries.
_DEFAULTS = {"log_level": 2}
# A killed consumer's partitions pass to another after this long. The newer protocol refuses it.
_CLASSIC_DEFAULTS = {"session.timeout.ms": 10_000}
_REQUIRED = {
    "enable.auto.commit": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "earliest",
}


@dataclass(frozen=True)
class Topic:
    name: str
    brokers: str
    prefix: str
    """Of the installation's indexes."""
    group: str = ""
    """Empty for the installation's own."""
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """librdkafka's own, such as those for SASL and TLS."""

    @property
    def former_group(self) -> str:
        """The one in which format 2 read it."""
        return self.group or f"{self.prefix}-{self.name}"

    @cached_property
    def source(self) -> Source:
        return Source.new("kafka", f"{self.name} {self.former_group}", self.name)

    @property
    def starts_at_end(self) -> bool:
        return self._option("auto.offset.reset") in ("latest", "largest", "end")

    @property
    def is_assigned_in_parts(self) -> bool:
        """Whether a rebalance names only the partitions that move."""
        is_cooperative = "cooperative" in self._option("partition.assignment.strategy")
        return is_cooperative or not self._is_classic

    def configuration(self, group: str) -> dict[str, Any]:
        defaults = _DEFAULTS | (_CLASSIC_DEFAULTS if self._is_classic else {})
        ours = {"bootstrap.servers": self.brokers, "group.id": group}
        return {**defaults, **self.options, **_REQUIRED, **ours}

    @property
    def _is_classic(self) -> bool:
        return self._option("group.protocol") != "consumer"

    def _option(self, name: str) -> str:
        return str(self.options.get(name, "")).lower()
