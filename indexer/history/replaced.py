"""The versions of articles that imports have overwritten.

An article's `origin` names the import that wrote its present version and, if that replaced another,
the turn under which the other is kept. A kept version has an origin too, so they form a chain. An
edit outside any import has none, and ends the chain.
"""

from collections.abc import Mapping, Sequence

import xxhash

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS, article_in
from engine.connection import Json
from engine.gateway import put_action
from engine.records import Record, Records
from engine.store import Store
from indexer.index_writer import IndexWriter
from indexer.prepared import Prepared


class Replaced(Record):
    KIND = "replaced"

    import_id: str
    """Of the import that overwrote it."""
    turn: int
    article: Article | None
    """None once the import that had added the article is undone."""
    origin: Json


def written_by(import_id: str) -> Json:
    return {"term": {"origin.import": import_id}}


def stamped(
    writer: IndexWriter, import_id: str, changing: Sequence[Prepared], stored: Mapping[str, Json]
) -> list[Prepared]:
    """The articles with their origins. What they are about to overwrite is safe on return."""
    origins: dict[str, Json] = {}
    overwritten = []
    for each in changing:
        if each.id not in stored:
            origins[each.id] = {"import": import_id}
        elif (origin := stored[each.id].get("origin", {})).get("import") == import_id:
            origins[each.id] = origin  # An undo goes back to before the whole import.
        else:
            origins[each.id] = {"import": import_id, "replaced": writer.turn}
            overwritten.append(each.id)
    if overwritten:
        _keep(writer, import_id, overwritten)
    return [each._replace(origin=origins[each.id]) for each in changing]


def versions_before(store: Store, origins: Sequence[tuple[str, Json]]) -> list[Replaced | None]:
    """For each article's id and origin, what that version replaced, if it is kept."""
    keys = [_key(id_, each["replaced"]) if "replaced" in each else "" for id_, each in origins]
    found = Records(store, Replaced).get_all([*filter(None, keys)])
    return [found.get(key) for key in keys]


def _keep(writer: IndexWriter, import_id: str, ids: Sequence[str]) -> None:
    store, index = writer.store, writer.store.index(Replaced.KIND)
    documents = store.engine.get(writer.index.name, ids, (*ARTICLE_FIELDS, "origin"))
    versions = (
        Replaced(
            id=_key(article_id, writer.turn),
            import_id=import_id,
            turn=writer.turn,
            article=article_in(document, store.zone),
            origin=document.get("origin", {}),
        )
        for article_id, document in documents.items()
    )
    store.engine.bulk(
        put_action(index, each.id, each.model_dump_json().encode()) for each in versions
    )


def _key(article_id: str, turn: int) -> str:
    return f"{turn}-{xxhash.xxh3_128_hexdigest(article_id.encode())}"
