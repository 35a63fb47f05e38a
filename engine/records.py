"""Small typed documents, such as monitors and decisions, with an index for each kind."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Generic, Self, TypeVar

from more_itertools import chunked
from pydantic import BaseModel

from engine.connection import Json
from engine.documents import SharedDocument, update_together
from engine.gateway import delete_action, put_action
from engine.store import Store
from phrases.fields import FOR_A_RECORD

_TERMS_AT_ONCE = 36_000


class Record(BaseModel):
    """A field that is added later needs a default, for the records that were stored without it."""

    KIND: ClassVar[str]
    """The name of its file in `es_mappings`."""

    id: str

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


R = TypeVar("R", bound=Record)
Other = TypeVar("Other", bound=Record)


@dataclass(frozen=True)
class Records(Generic[R]):
    """The records of one kind. A change is durable and can be found on return.

    Each index costs the cluster a shard, so only the first record creates one.
    """

    store: Store
    model: type[R]

    def get(self, record_id: str) -> R | None:
        return self.get_all([record_id] if record_id else []).get(record_id)

    def get_all(self, ids: Sequence[str]) -> dict[str, R]:
        documents = self.store.engine.get(self._index, ids) if ids and self._is_used else {}
        return {id_: self._record(id_, document) for id_, document in documents.items()}

    def get_with(
        self, record_id: str, others: "Records[Other]", other_id: str
    ) -> tuple[R, Other] | None:
        """In one request, if both exist. For kinds that are known to be in use."""
        places = (self._index, record_id), (others._index, other_id)
        one, other = self.store.engine.get_across(*places)
        if one is None or other is None:
            return None
        return self._record(record_id, one), others._record(other_id, other)

    def find(self, query: Json | None = None, sort: Sequence[str | Json] = ()) -> Iterator[R]:
        """Every match, however many."""
        body = {"query": query or {"match_all": {}}, "sort": [*sort, "_doc"]}
        return map(self._found, self.store.engine.scan(self._index, body) if self._is_used else ())

    def page(
        self, sort: Sequence[str | Json], size: int, skip: int = 0, query: Json | None = None
    ) -> list[R]:
        if not self._is_used:
            return []
        body = {"query": query or {"match_all": {}}, "sort": sort, "size": size, "from": skip}
        return [*map(self._found, self.store.engine.search(self._index, body)["hits"]["hits"])]

    def holding(self, field: str, terms: Collection[str]) -> list[R]:
        """The records that have any of the terms in this field, each once."""
        found = {
            record.id: record
            for some in chunked(sorted(terms), _TERMS_AT_ONCE)
            for record in self.find({"terms": {field: some}})
        }
        return list(found.values())

    def count(self, query: Json | None = None) -> int:
        return self.store.engine.count(self._index, query) if self._is_used else 0

    def put(self, *records: R) -> None:
        """For new records, and for those that only the holder of a lease writes."""
        self._apply([self._put_action(each) for each in records])

    def append(self, record: R) -> None:
        """For a log: durable on return, and found after the next refresh."""
        self.store.engine.bulk([self._put_action(record)])

    def refresh(self) -> None:
        if self._is_used:
            self.store.engine.refresh(self._index)

    def update(self, record_id: str, change: Callable[[R], R], absent: R | None = None) -> R | None:
        """Store `change(record)` and return it. It runs again if another process got in.

        Where there is no such record, `absent` stands in for it, or else nothing is stored.
        """

        def changed(document: Json) -> Json:
            record = self._record(record_id, document) if document else absent
            return _stored(change(record)) if record else {}

        if not (record_id and (absent or self._is_used)):
            return None
        document = SharedDocument(self.store, self.model.KIND, record_id).update(changed)
        self.refresh()
        return self._record(record_id, document) if document else None

    def raise_to(self, least: Mapping[str, Mapping[str, int]]) -> None:
        """By the record's id, the least that some of its numbers must be. Missing ones stay so."""

        def raised(record_id: str, document: Json) -> Json:
            record, numbers = self._record(record_id, document), least[record_id].items()
            higher = {name: each for name, each in numbers if each > getattr(record, name)}
            return _stored(record.but(**higher)) if higher else document

        if least and self._is_used:
            update_together(self.store, self.model.KIND, list(least), raised)
            self.refresh()

    def remove(self, *ids: str) -> None:
        if self._is_used:
            self._apply([delete_action(self._index, record_id) for record_id in ids])

    def remove_until(self, field: str, moment: datetime) -> None:
        """Those whose time in this field is earlier."""
        remove_matching(self.store, self.model.KIND, {"range": {field: {"lt": moment.isoformat()}}})

    @property
    def _is_used(self) -> bool:
        return self.store.is_used(self.model.KIND)

    @property
    def _index(self) -> str:
        return self.store.index(self.model.KIND)

    def _put_action(self, record: R) -> bytes:
        return put_action(self._index, record.id, _stored(record))

    def _apply(self, actions: Sequence[bytes]) -> None:
        if actions:
            self.store.engine.bulk(actions)
            self.refresh()

    def _found(self, hit: Json) -> R:
        return self._record(hit["_id"], hit["_source"])

    def _record(self, record_id: str, document: Json) -> R:
        return self.model.model_validate(document | {"id": record_id})


def _stored(record: Record) -> Json:
    # Without its computed fields.
    return record.model_dump(mode="json", round_trip=True, context=FOR_A_RECORD)


def remove_matching(store: Store, kind: str, query: Json) -> int:
    """Without reading them, or making an index where there is none. Returns how many there were."""
    if not store.is_used(kind):
        return 0
    index = store.index(kind)
    store.engine.refresh(index)  # Or what was only just appended would stay.
    hits = list(store.engine.scan(index, {"query": query, "_source": False}))
    store.engine.bulk(delete_action(index, hit["_id"]) for hit in hits)
    store.engine.refresh(index)
    return len(hits)
