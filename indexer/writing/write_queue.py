"""A write that waits for its turn. Small ones that wait in one process share it, and a refresh."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Condition
from typing import Literal

from engine.connection import Json
from indexer.history.recording import Recording
from indexer.stories.placing import Rehearsal
from indexer.writing.prepared import Prepared

# A larger write gains nothing from company, and might fail it by being refused for its size.
_MOST_BYTES_TOGETHER = 1_000_000

Outcome = Literal["new", "updated", "unchanged", "blocked"]


@dataclass(frozen=True, eq=False)
class Write:
    batch: Sequence[Prepared]
    prepared_with: tuple[str, ...]
    """The user's words."""
    recording: Recording | None = None
    confirm: Callable[[Mapping[str, Json]], None] = lambda _: None
    """Gets the stored articles' stamps in the turn, and raises if the batch must not be written."""
    pages: Collection[int] = ()
    """Those by which another write's row could be one of its articles."""
    rehearsal: Rehearsal | None = None
    """A worker's, from before the batches that were ahead of this one."""
    found: dict[str, Json | None] = field(default_factory=dict)
    """Each article's stamps at the first attempt, since a retry also finds what that wrote."""

    def outcomes(self, batch: Sequence[Prepared]) -> Counter[Outcome]:
        """What writing these of its articles over what it `found` amounts to."""
        digests = {id_: stamps["digest"] for id_, stamps in self.found.items() if stamps}
        final = {each.id: each.digest for each in batch}
        changing = {id_ for id_, digest in final.items() if digests.get(id_) != digest}
        outcomes: Counter[Outcome] = Counter()
        for each in batch:
            if each.id not in changing or digests.get(each.id) == each.digest:
                outcomes["unchanged"] += 1
            else:
                outcomes["updated" if each.id in digests else "new"] += 1
                digests[each.id] = each.digest
        return outcomes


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
    taken: set[str | int] = set()
    size = 0
    for at, write in enumerate(writes):
        ids: set[str | int] = {*(each.id for each in write.batch), *write.pages}
        size += sum(len(each.document) for each in write.batch)
        if at and (size > _MOST_BYTES_TOGETHER or taken & ids):
            return writes[:at]
        taken |= ids
    return writes
