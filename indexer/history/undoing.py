"""Undoing an import, a few hundred articles in each turn of the write lease.

Each step takes whatever still bears the import's stamp, so it is safe to repeat, and whoever finds
the record `undoing` after a crash finishes the work: the next undo of it, or the clean-up job.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from corpus.article import Article
from corpus.errors import InputError
from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.history.expiry import forget_versions
from indexer.history.records import IN_FORCE, ImportRecord, Undo, find_import
from indexer.history.replaced import Replaced, versions_before, written_by
from indexer.index_writer import IndexWriter
from indexer.prepared import prepare_all
from indexer.turns import write_turn
from indexer.writer import delete_traced

ARTICLES_A_TURN = 500


def articles_standing(store: Store, import_id: str) -> int:
    """How many are still as the import wrote them. An undo changes those and no others."""
    return store.engine.count(store.index("articles"), written_by(import_id))


def require_undoable(record: ImportRecord) -> None:
    if record.state == "expired":
        raise InputError(
            f"The import of {record.at:%Y-%m-%d} is too old to be undone. "
            "Its articles can still be deleted by a query."
        )


def undo_import(
    store: Store, import_id: str, by: str, on_step: Callable[[int], None] = lambda _: None
) -> ImportRecord:
    """Remove what it added, and put back what it replaced. `on_step` gets each step's articles."""
    with write_turn(store):  # Neither a batch of the import nor its expiry can be under way.
        require_undoable(find_import(store, import_id))
        undo = Undo(by=by, at=datetime.now(UTC))
        Records(store, ImportRecord).update(
            import_id, lambda it: it.but(state="undoing", undo=undo) if it.state in IN_FORCE else it
        )
    return _carry_on(store, import_id, on_step)


def finish_undos(store: Store, on_step: Callable[[int], None] = lambda _: None) -> None:
    """Those whose process was killed. Helping one that is still running does no harm."""
    for record in list(Records(store, ImportRecord).find({"term": {"state": "undoing"}})):
        _carry_on(store, record.id, on_step)


def _carry_on(store: Store, import_id: str, on_step: Callable[[int], None]) -> ImportRecord:
    records = Records(store, ImportRecord)
    body = {
        "query": written_by(import_id),
        "size": ARTICLES_A_TURN,
        "sort": ["key"],
        "_source": ["id", "key", "origin"],
    }
    while True:
        with write_turn(store) as writer:
            record = find_import(store, import_id)
            if record.state != "undoing" or not record.undo:
                break
            if hits := store.engine.search(writer.index.name, body)["hits"]["hits"]:
                _take_back(writer, record, record.undo, [hit["_source"] for hit in hits])
            elif not _unchain(writer, import_id):
                records.put(record.but(state="undone"))
        on_step(len(hits))
    if record.state == "undone":
        forget_versions(store, {"term": {"import_id": import_id}})
    return record


def _take_back(
    writer: IndexWriter, record: ImportRecord, undo: Undo, stamps: Sequence[Json]
) -> None:
    """A restored article keeps its turn of arrival, so monitors do not take it for new."""
    gone, restored, unknown = [], [], []
    versions: list[tuple[Article, Json]] = []
    origins = [(each["id"], each["origin"]) for each in stamps]
    for each, before in zip(stamps, versions_before(writer.store, origins), strict=True):
        if before and before.article:
            restored.append(each)
            versions.append((before.article, before.origin))
        elif before or "replaced" not in each["origin"]:
            gone.append(each)
        else:
            unknown.append(each["id"])
    # A backup that was made during the import can lack the earlier version. The present one stays.
    versions += [(article, {}) for article in writer.articles(unknown)]

    counted = undo.counting([each["key"] for each in gone], [each["key"] for each in restored])
    Records(writer.store, ImportRecord).append(record.but(undo=counted))
    batch = zip(
        prepare_all([each for each, _ in versions], writer.segmenter), versions, strict=True
    )
    writer.put([prepared._replace(origin=origin) for prepared, (_, origin) in batch])
    if gone:
        delete_traced(writer, [each["id"] for each in gone])


def _unchain(writer: IndexWriter, import_id: str) -> bool:
    """Where a later import keeps one of this one's versions, it gets the version before that.

    Undoing the later import would otherwise bring this one back. Returns whether there were any.
    """
    records = Records(writer.store, Replaced)
    records.refresh()
    own = {"term": {"import_id": import_id}}
    query = {"bool": {"filter": written_by(import_id), "must_not": own}}
    if not (held := records.page(["_doc"], ARTICLES_A_TURN, query=query)):
        return False
    origins = [(each.article.id if each.article else "", each.origin) for each in held]
    writer.confirm_sole_writer()
    records.put(*map(_gone_back, held, versions_before(writer.store, origins)))
    return True


def _gone_back(held: Replaced, before: Replaced | None) -> Replaced:
    if before:
        return held.but(article=before.article, origin=before.origin)
    article = held.article if "replaced" in held.origin else None
    return held.but(article=article, origin={})
