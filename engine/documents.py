"""Changing documents by compare-and-set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from engine.connection import Json
from engine.errors import EngineRejected
from engine.gateway import put_action
from engine.store import Store

# Most requests start with one of these reads, so an engine that hangs is noticed early.
_READ_TIMEOUT = 5.0


@dataclass(frozen=True)
class SharedDocument:
    store: Store
    kind: str
    id: str

    def read(self) -> Json:
        """Empty if it was never written."""
        return self._read()[0]

    def update(self, change: Callable[[Json], Json]) -> Json:
        """Store `change(document)` and return it. It runs again if another process got in."""
        while True:
            document, unchanged_since = self._read()
            changed = change(document)
            if changed == document:
                return document
            try:
                self.store.engine.request("PUT", self._path, changed, params=unchanged_since)
            except EngineRejected as error:
                if error.status != 409:
                    raise
            else:
                return changed

    @property
    def _path(self) -> str:
        return f"/{self.store.index(self.kind)}/_doc/{quote(self.id, safe='')}"

    def _read(self) -> tuple[Json, Json]:
        try:
            # A replica may lag behind a write in flight, but never behind an acknowledged one.
            answer = self.store.engine.request("GET", self._path, timeout=_READ_TIMEOUT)
        except EngineRejected as error:
            if error.status != 404 or error.kind:
                raise
            return {}, {"op_type": "create"}
        return answer["_source"], _unchanged_since(answer)


def update_together(
    store: Store, kind: str, ids: Sequence[str], change: Callable[[str, Json], Json]
) -> None:
    """Like `update`, in two requests, for those of the documents that exist.

    If another process got in at one, `change` runs again on all, so it must be safe to repeat.
    """
    index = store.index(kind)
    while True:
        actions = []
        for each in store.engine.get_whole(index, ids):
            if (changed := change(each["_id"], each["_source"])) != each["_source"]:
                actions.append(put_action(index, each["_id"], changed, **_unchanged_since(each)))
        try:
            return store.engine.bulk(actions)
        except EngineRejected as error:
            if error.status != 409:
                raise


def _unchanged_since(answer: Json) -> Json:
    return {"if_seq_no": answer["_seq_no"], "if_primary_term": answer["_primary_term"]}
