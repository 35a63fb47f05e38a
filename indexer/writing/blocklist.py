"""The sources and authors whose articles are not let in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal

import xxhash

from corpus.article import Article
from corpus.errors import InputError, NotFound, OverLimit
from corpus.text.folding import fold_typed
from corpus.text.searchable import label_term, name_form
from engine.records import Record, Records
from engine.store import Store
from phrases import say

MAX_NAME_CHARS = 1_000
_MOST_SPELLINGS = 100

BlockedField = Literal["source", "author"]


class Block(Record):
    KIND = "blocklist"

    field: BlockedField
    name: str
    by: str
    at: datetime


@dataclass(frozen=True)
class Blocklist:
    ids: frozenset[str] = frozenset()

    @classmethod
    def of(cls, store: Store, among: Sequence[Article] | None = None) -> "Blocklist":
        """All of it, or as much as bears on these articles."""
        if among is None:
            return cls(frozenset(each.id for each in all_blocks(store)))
        ids = list({id_ for article in among for id_ in _ids_for(article)})
        return cls(frozenset(Records(store, Block).get_all(ids)))

    def stops(self, article: Article) -> bool:
        return bool(self.ids) and not self.ids.isdisjoint(_ids_for(article))


def all_blocks(store: Store) -> list[Block]:
    """Newest first."""
    return list(Records(store, Block).find(sort=[{"at": "desc"}]))


def block(store: Store, field: BlockedField, name: str, by: str) -> Block:
    """Articles that are stored already stay. A name that is listed stays as it was entered."""
    if len(name := name.strip()) > MAX_NAME_CHARS:
        raise OverLimit(say("import_error.long_block", limit=MAX_NAME_CHARS))
    if not name_form(fold_typed(name)):
        raise InputError(say("import_error.empty_block"))
    new = Block(id=_id_of(field, name), field=field, name=name, by=by, at=datetime.now(UTC))
    return Records(store, Block).update(new.id, lambda listed: listed, absent=new) or new


def unblock(store: Store, block_id: str) -> Block:
    listed = find_block(store, block_id)
    Records(store, Block).remove(block_id)
    return listed


def find_block(store: Store, block_id: str) -> Block:
    if listed := Records(store, Block).get(block_id):
        return listed
    raise NotFound(say("import_error.no_block", id=block_id[:100]))


def stored_spellings(store: Store, listed: Block) -> list[str]:
    """The ways in which articles write this name, since a search's filter takes it as spelled."""
    body = {
        "size": 0,
        "query": {"term": {"labels": label_term(listed.field, fold_typed(listed.name))}},
        "aggs": {"names": {"terms": {"field": listed.field, "size": _MOST_SPELLINGS}}},
    }
    found = store.engine.search(store.index("articles"), body)["aggregations"]["names"]
    return [each["key"] for each in found["buckets"]] or [listed.name]


def _ids_for(article: Article) -> list[str]:
    named = (("source", article.source), ("author", article.author))
    return [_id_of(field, name) for field, name in named if name]


@lru_cache(maxsize=10_000)
def _id_of(field: str, name: str) -> str:
    """The same for every spelling that a query's `source:` or `author:` takes for one name."""
    return xxhash.xxh3_64_hexdigest(label_term(field, fold_typed(name)).encode())
