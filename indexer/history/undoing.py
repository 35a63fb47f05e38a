"""Undoing an import, a few hundred articles in each turn of the write lease.

Each step takes whatever still bears the import's stamp, so it is safe to repeat, and whoever finds
the record `undoing` after a crash finishes the work: the next undo of it, or the clean-up job.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from corpus.errors import InputError
from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.history.expiry import forget_versions
from indexer.history.records import IN_FORCE, ImportRecord, Undo, find_import
from indexer.history.replaced import Replaced, versions_before, written_by
from indexer.index_writer import IndexWriter
from indexer.prepared import prepare_all
from indexer.writer import delete_traced, write_turn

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
    if store.find_live(ImportRecord.KIND):
        for record in list(Records(store, ImportRecord).find({"term": {"state": "undoing"}})):
            _carry_on(store, record.id, on_step)


def _carry_on(store: Store, import_id: str, on_step: Callable[[int], None]) -> ImportRecord:
    records = Records(store, ImportRecord)
    body = {"query": written_by(import_id), "size": ARTICLES_A_TURN, "_source": ["origin"]}
    while True:
        with write_turn(store) as writer:
            record = find_import(store, import_id)
            if record.state != "undoing" or not record.undo:
                break
            if hits := store.engine.search(writer.index.name, body)["hits"]["hits"]:
                origins = [(hit["_id"], hit["_source"]["origin"]) for hit in hits]
                records.append(record.but(undo=_take_back(writer, origins, record.undo)))
            elif not _unchain(writer, import_id):
                records.put(record.but(state="undone"))
        on_step(len(hits))
    if record.state == "undone":
        forget_versions(store, {"term": {"import_id": import_id}})
    return record


def _take_back(writer: IndexWriter, origins: Sequence[tuple[str, Json]], so_far: Undo) -> Undo:
    """A restored article keeps its turn of arrival, so monitors do not take it for new."""
    gone, unknown, articles, earlier = [], [], [], []
    restored = 0
    for (id_, origin), before in zip(origins, versions_before(writer.store, origins), strict=True):
        if before and before.article:
            articles.append(before.article)
            earlier.append(before.origin)
            restored += before.origin.get("import") != origin["import"]  # Or it comes up again.
        elif before or "replaced" not in origin:
            gone.append(id_)
        else:
            unknown.append(id_)
    # A backup that was made during the import can lack the earlier version. The present one stays.
    articles += writer.articles(unknown)
    earlier += [{} for _ in unknown]
    if articles:
        batch = zip(prepare_all(articles, writer.segmenter), earlier, strict=True)
        writer.put([each._replace(origin=origin) for each, origin in batch])
    if gone:
        delete_traced(writer, gone)
    counts = {"removed": so_far.removed + len(gone), "restored": so_far.restored + restored}
    return so_far.model_copy(update=counts)


def _unchain(writer: IndexWriter, import_id: str) -> bool:
    """Where a later import keeps one of this one's versions, it gets the version before that.

    Undoing the later import would otherwise bring this one back. Returns whether there were any.
    """
    if not writer.store.find_live(Replaced.KIND):
        return False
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
        return held.model_copy(update={"article": before.article, "origin": before.origin})
    article = held.article if "replaced" in held.origin else None
    return held.model_copy(update={"article": article, "origin": {}})
