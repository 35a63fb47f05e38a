"""Small named values by which processes coordinate. What users stored goes in records instead."""

from collections.abc import Callable

from engine.connection import Json
from engine.documents import SharedDocument
from engine.store import Store


class SharedValue:
    def __init__(self, store: Store, name: str) -> None:
        self._document = SharedDocument(store, "state", name)

    def read(self) -> Json:
        """The current value; empty if it was never written."""
        return dict(self._document.read().get("value", {}))

    def update(self, change: Callable[[Json], Json]) -> Json:
        """Store `change(value)` and return it. `change` runs again if another process got in."""

        def changed(document: Json) -> Json:
            value = change(document.get("value", {}))
            return {"value": value} if value or document else {}

        return dict(self._document.update(changed).get("value", {}))
