"""Records that several people edit. A change that rests on an old reading is refused."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import orjson
import xxhash
from pydantic import computed_field

from engine.connection import Json
from engine.records import Record
from phrases import say


class Editable(Record):
    @abstractmethod
    def editable(self) -> Json:
        """The fields that people set. What jobs note on the record makes no form stale."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version(self) -> str:
        """Send it as `?version=` with a change, and someone else's edit is not overwritten."""
        return xxhash.xxh3_64_hexdigest(orjson.dumps(self.editable(), option=orjson.OPT_SORT_KEYS))


E = TypeVar("E", bound=Editable)


class Stale(Exception):
    """Holds the fields as the editor read them, as they are now, and as the editor wants them."""

    code = "stale"

    def __init__(self, read: Json, now: Json, wanted: Json) -> None:
        super().__init__(say("request_error.stale"))
        self.read = {name: value for name, value in read.items() if name in now}
        self.now = {name: now[name] for name in self.read}
        self.wanted = wanted

    @property
    def changed(self) -> list[str]:
        """The fields that someone else changed."""
        return [name for name, value in self.read.items() if value != self.now[name]]

    @property
    def merged(self) -> Json:
        """Both edits, to be offered for saving. Where they disagree, the refused one stands."""
        return self.wanted | {
            name: _merged(self.read[name], self.now[name], self.wanted[name])
            for name in self.changed
        }


@dataclass(frozen=True)
class AsRead:
    """What a change rests on: the version that a program read, or the fields that a form showed."""

    version: str = ""
    fields: Json = field(default_factory=dict)

    def check(self, now: Json, wanted: Json, version: str = "") -> None:
        """A change that is made already passes, since a request can arrive twice."""
        stale = Stale(self.fields, now, wanted)
        if wanted != now and (stale.changed or self.version not in ("", version)):
            raise stale

    def guarding(self, change: Callable[[E], E]) -> Callable[[E], E]:
        """For `Records.update`, which makes the check and the change one step."""

        def guarded(stored: E) -> E:
            changed = change(stored)
            self.check(stored.editable(), changed.editable(), stored.version)
            return changed

        return guarded


UNREAD = AsRead()
"""The change is made whatever is stored."""


def _merged(read: object, now: object, wanted: object) -> object:
    if isinstance(read, list) and isinstance(now, list) and isinstance(wanted, list):
        kept = [each for each in wanted if each in now or each not in read]
        return kept + [each for each in now if each not in read and each not in wanted]
    return now if wanted == read else wanted
