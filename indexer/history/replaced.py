"""The versions of articles that imports have overwritten.

An article's `origin` names the import that wrote its present version and, if that replaced another,
the turn under which the other is kept. A kept version has an origin too, so they form a chain. An
edit outside any import has none, and ends the chain. Deleting an article deletes its versions.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import xxhash
from more_itertools import chunked

from corpus.article import Article
from corpus.document import ARTICLE_FIELDS, article_in, digest_of
from engine.connection import Json
from engine.gateway import put_action
from engine.records import Record, Records
from engine.store import Store
from indexer.history.claims import Version, heirs_of
from indexer.writing.index_writer import IndexWriter
from indexer.writing.prepared import Prepared

WITHOUT_KEY: Json = {"bool": {"must_not": {"exists": {"field": "article_key"}}}}
_VERSIONS_A_READ = 250
_IDS_A_READ = 10_000


class Replaced(Record):
    KIND = "replaced"

    import_id: str
    """Of the import that overwrote it, or of that one's heir."""
    turn: int
    article: Article | None
    """None once the import that had added the article is undone."""
    origin: Json
    article_key: str | None = None
    """Also the end of its id. Format 2 left it out, and the clean-up job fills it in."""


def written_by(import_id: str) -> Json:
    return {"term": {"origin.import": import_id}}


def importer_of(stamps: Json) -> str | None:
    import_id: str | None = stamps.get("origin", {}).get("import")
    return import_id


def present_version(stamps: Json, overwritten_by: str = "") -> Version:
    since = stamps["origin"].get("replaced", stamps["arrived"])
    return Version(stamps["digest"], since, overwritten_by=overwritten_by)


def kept_versions(store: Store, kept: Sequence[tuple[Replaced, Article]]) -> list[Version]:
    ids = list({article.id for _, article in kept})
    stored = store.engine.get(store.index("articles"), ids, ["arrived"])
    return [
        Version(
            digest_of(article),
            each.origin.get("replaced") or stored.get(article.id, {}).get("arrived", 0),
            each.turn,
            each.import_id,
        )
        for each, article in kept
    ]


def stamped(
    writer: IndexWriter, import_id: str, changing: Sequence[Prepared], stored: Mapping[str, Json]
) -> list[Prepared]:
    """The articles with their origins. What they are about to overwrite is safe on return."""
    origins: dict[str, Json] = {}
    overwritten = []
    own = [each.id for each in changing if importer_of(stored.get(each.id, {})) == import_id]
    heirs = heirs_of(writer.store, [present_version(stored[id_], import_id) for id_ in own])
    unclaimed = {id_ for id_, heir in zip(own, heirs, strict=True) if not heir}
    for each in changing:
        if each.id not in stored:
            origins[each.id] = {"import": import_id}
        elif each.id in unclaimed:  # An undo goes back to before the whole import.
            origins[each.id] = stored[each.id]["origin"]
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


def delete_versions(writer: IndexWriter, article_ids: Collection[str]) -> None:
    """One that holds no article stays: it tells an undo that was killed to delete this one."""
    store, records = writer.store, Records(writer.store, Replaced)
    if not store.is_used(Replaced.KIND):
        return
    records.refresh()
    index, keys = store.index(Replaced.KIND), set(map(_article_key, article_ids))
    query = {"bool": {"should": [{"terms": {"article_key": sorted(keys)}}, WITHOUT_KEY]}}
    hits = store.engine.scan(index, {"query": query, "_source": False}, _IDS_A_READ)
    theirs = [hit["_id"] for hit in hits if article_key_in(hit["_id"]) in keys]
    found = store.engine.get(index, theirs, ["turn", "article.id"])
    if held := [id_ for id_, version in found.items() if version.get("article")]:
        writer.confirm_sole_writer()
        records.remove(*held)


def stored_versions(store: Store, query: Json | None = None) -> Iterator[tuple[Json, bool]]:
    """Each as it is stored, and whether its article has been deleted since it was kept."""
    Records(store, Replaced).refresh()
    body = {"query": query or {"match_all": {}}}
    hits = store.engine.scan(store.index(Replaced.KIND), body, _VERSIONS_A_READ)
    for some in chunked((hit["_source"] for hit in hits), _VERSIONS_A_READ):
        ids = list({each["article"]["id"] for each in some if each["article"]})
        articles = store.engine.get(store.index("articles"), ids, ["arrived", "origin"])
        yield from ((each, _is_orphan(each, articles)) for each in some)


def article_key_in(version_id: str) -> str:
    return version_id.partition("-")[2]


def _is_orphan(version: Json, articles: Mapping[str, Json]) -> bool:
    if not version["article"]:
        return False
    if not (article := articles.get(version["article"]["id"])):
        return True
    # An article that arrived later is a new one under the same id, unless it was only mended.
    is_its_last = article.get("origin", {}).get("replaced") == version["turn"]
    return bool(article["arrived"] > version["turn"]) and not is_its_last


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
            article_key=_article_key(article_id),
        )
        for article_id, document in documents.items()
    )
    store.engine.bulk(
        put_action(index, each.id, each.model_dump_json().encode()) for each in versions
    )


def _key(article_id: str, turn: int) -> str:
    return f"{turn}-{_article_key(article_id)}"


def _article_key(article_id: str) -> str:
    return xxhash.xxh3_128_hexdigest(article_id.encode())
