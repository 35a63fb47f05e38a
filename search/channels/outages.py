"""Not waiting again, within one round of messages, for what has just been out of reach."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from search.channels.message import OutOfReach, Sender

# Bots share a host, so one address that hangs says little of the others. This many do.
_ADDRESSES_TRIED = 3


class Outages:
    def __init__(self) -> None:
        self._by_label: defaultdict[str, dict[Sender, OutOfReach]] = defaultdict(dict)

    @contextmanager
    def minding(self, sender: Sender) -> Iterator[None]:
        """Raises an earlier failure at once, or notes the one that the block raises."""
        failures = self._by_label[sender.label]
        if sender in failures or len(failures) >= _ADDRESSES_TRIED:
            raise failures.get(sender) or next(iter(failures.values()))
        try:
            yield
        except OutOfReach as failure:
            failures[sender] = failure
            raise
