"""How far each person has read each monitor."""

from pydantic import Field

from engine.records import Record, Records
from engine.store import Store
from search.access.callers import Caller


class Looks(Record):
    """Its id is the caller's key. A monitor that is not in it stands at the team's mark."""

    KIND = "looks"

    marks: dict[str, int] = Field(default_factory=dict)


def marks_of(store: Store, caller: Caller) -> dict[str, int]:
    looks = Records(store, Looks).get(caller.key) if caller.key else None
    return looks.marks if looks else {}


def note_look(store: Store, caller: Caller, monitor_id: str, mark: int) -> None:
    def advanced(looks: Looks) -> Looks:
        reached = max(mark, looks.marks.get(monitor_id, 0))
        return Looks(id=looks.id, marks=looks.marks | {monitor_id: reached})

    Records(store, Looks).update(caller.key, advanced, absent=Looks(id=caller.key))
