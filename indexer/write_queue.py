"""One turn and one refresh for the small writes that wait together in one process."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Condition

from indexer.history.recording import Recording
from indexer.outcomes import Outcome
from indexer.prepared import Prepared

# A larger write gains nothing from company, and might fail it by being refused for its size.
_MOST_BYTES_TOGETHER = 1_000_000


@dataclass(frozen=True, eq=False)
class Write:
    batch: Sequence[Prepared]
    prepared_with: tuple[str, ...]
    """The user's words."""
    recording: Recording | None = None


@dataclass
class WriteQueue:
    """There is no thread of its own: one of the waiting callers commits for the others."""

    commit: Callable[[Sequence[Write]], list[Counter[Outcome]]]
    _waiting: dict[Write, Future[Counter[Outcome]]] = field(default_factory=dict)
    _changed: Condition = field(default_factory=Condition)
    _is_committing: bool = False

    def write(self, write: Write) -> Counter[Outcome]:
        """Returns once it is committed. If a commit fails, it does so for every write in it."""
        with self._changed:
            outcome = self._waiting[write] = Future()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: outcome.done() or not self._is_committing)
                if outcome.done():
                    return outcome.result()
                group = {each: self._waiting.pop(each) for each in _first_group([*self._waiting])}
                self._is_committing = True
            self._commit(group)

    def _commit(self, group: dict[Write, Future[Counter[Outcome]]]) -> None:
        try:
            for future, outcomes in zip(group.values(), self.commit([*group]), strict=True):
                future.set_result(outcomes)
        except BaseException as error:
            for future in group.values():
                future.set_exception(error)
        finally:
            with self._changed:
                self._is_committing = False
                self._changed.notify_all()


def _first_group(writes: Sequence[Write]) -> Sequence[Write]:
    """Two versions of an article go in separate turns, so that an undo can tell them apart."""
    taken: set[str] = set()
    size = 0
    for at, write in enumerate(writes):
        ids = {each.id for each in write.batch}
        size += sum(len(each.document) for each in write.batch)
        if at and (size > _MOST_BYTES_TOGETHER or taken & ids):
            return writes[:at]
        taken |= ids
    return writes
