"""Undoing an import in turns of the write lease, and ending the time in which that can be done.

Each step takes whatever still bears the import's stamp, so it is safe to repeat, and whoever finds
the record `undoing` after a crash finishes the work: the next undo of it, or the clean-up job.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from more_itertools import chunked

from corpus.article import Article
from corpus.errors import InputError
from engine.clock import turn_at
from engine.connection import Json
from engine.gateway import delete_action, put_action
from engine.records import Records, remove_matching
from engine.store import Store
from indexer.history.claims import Claim, heirs_of
from indexer.history.records import BY_HAND, IN_FORCE, ImportRecord, Undo, find_import
from indexer.history.replaced import (
    WITHOUT_KEY,
    Replaced,
    article_key_in,
    kept_versions,
    present_version,
    stored_versions,
    versions_before,
    written_by,
)
from indexer.history.set_aside import forget_rejects
from indexer.writing.index_writer import IndexWriter
from indexer.writing.prepared import prepare_all
from indexer.writing.turns import write_turn
from indexer.writing.writer import delete_traced
from phrases import say

_AT_ONCE = 1_000


def expire_imports(store: Store, days: float, on_step: Callable[[], None] = lambda: None) -> None:
    """The records of files that people imported stay. The others are too many, and go."""
    records, limit = Records(store, ImportRecord), datetime.now(UTC) - timedelta(days)
    collected = {"bool": {"must_not": {"terms": {"way": BY_HAND}}}}
    due = {
        "filter": [
            {"range": {"written_at": {"lt": limit.isoformat()}}},
            {"bool": {"should": [{"terms": {"state": IN_FORCE}}, collected]}},
        ],
        "must_not": {"term": {"state": "undoing"}},
    }
    records.refresh()
    while records.count({"bool": due}):
        with write_turn(store):  # An undo begins in a turn, too.
            records.refresh()
            old = records.page(["_doc"], _AT_ONCE, query={"bool": due})
            forget_rejects(store, [each.id for each in old])
            records.put(*(each.but(state="expired") for each in old if each.way in BY_HAND))
            records.remove(*(each.id for each in old if each.way not in BY_HAND))
        on_step()
    forget_versions(store, _turns_before(limit), on_step)
    # A claim matters for as long as an import that began before it can be undone.
    oldest = records.page(["at"], 1, query={"terms": {"state": [*IN_FORCE, "undoing"]}})
    remove_matching(store, Claim.KIND, _turns_before(min([limit, *(each.at for each in oldest)])))


def forget_versions(store: Store, query: Json, on_step: Callable[[], None] = lambda: None) -> None:
    """Those among the matches that no undo can need any more."""
    if not store.is_used(Replaced.KIND):
        return
    versions = Records(store, Replaced)
    versions.refresh()
    hits = store.engine.scan(store.index(Replaced.KIND), {"query": query, "_source": ["import_id"]})
    for some in chunked(hits, _AT_ONCE):
        kept_by = {hit["_id"]: hit["_source"]["import_id"] for hit in some}
        imports = Records(store, ImportRecord).get_all(list(set(kept_by.values())))
        needed = {each.id for each in imports.values() if each.can_be_undone}
        versions.remove(*(key for key in kept_by if kept_by[key] not in needed))
        on_step()


def upgrade_versions(store: Store, on_step: Callable[[], None] = lambda: None) -> None:
    """Delete those that format 2 kept of deleted articles, and give the others their key."""
    versions = Records(store, Replaced)
    if not versions.count(WITHOUT_KEY):
        return
    index = store.index(Replaced.KIND)
    for some in chunked(
        store.engine.scan(index, {"query": WITHOUT_KEY, "_source": False}), _AT_ONCE
    ):
        with write_turn(store) as writer:  # Or else a version deleted meanwhile would be put back.
            ids = {"ids": {"values": [hit["_id"] for hit in some]}}
            actions = [
                delete_action(index, each["id"])
                if is_orphan
                else put_action(
                    index, each["id"], each | {"article_key": article_key_in(each["id"])}
                )
                for each, is_orphan in stored_versions(store, ids)
            ]
            writer.confirm_sole_writer()
            store.engine.bulk(actions)
        on_step()
    versions.refresh()


def _turns_before(moment: datetime) -> Json:
    return {"range": {"turn": {"lt": turn_at(moment)}}}


ARTICLES_A_TURN = 500


def articles_standing(store: Store, import_id: str) -> int:
    """How many are still as the import wrote them. An undo changes those and no others."""
    return store.engine.count(store.index("articles"), written_by(import_id))


def require_undoable(record: ImportRecord) -> None:
    if record.state == "expired":
        raise InputError(say("import_error.too_old", at=record.at))


def undo_import(
    store: Store, import_id: str, by: str, on_step: Callable[[int], None] = lambda _: None
) -> ImportRecord:
    """Remove what it added and put back what it replaced, unless another import held that too.

    `on_step` gets each step's articles.
    """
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
        "_source": ["id", "key", "origin", "digest", "arrived"],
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
        remove_matching(store, Claim.KIND, {"term": {"import_id": import_id}})
        forget_rejects(store, [import_id])
    return record


def _take_back(
    writer: IndexWriter, record: ImportRecord, undo: Undo, stamps: Sequence[Json]
) -> None:
    """A restored article keeps its turn of arrival, so monitors do not take it for new."""
    gone, restored, inherited = [], [], []
    staying: dict[str, Json] = {}
    heirs: dict[int, str] = {}
    versions: list[tuple[Article, Json]] = []
    origins = [(each["id"], each["origin"]) for each in stamps]
    for each, before, heir in zip(
        stamps,
        versions_before(writer.store, origins),
        heirs_of(writer.store, [*map(present_version, stamps)]),
        strict=True,
    ):
        if heir:
            heirs[each["key"]], staying[each["id"]] = heir, each["origin"] | {"import": heir}
            inherited += [before.but(import_id=heir)] if before else []
        elif before and before.article:
            restored.append(each)
            versions.append((before.article, before.origin))
        elif before or "replaced" not in each["origin"]:
            gone.append(each)
        else:  # A backup that was made during the import can lack the earlier version.
            staying[each["id"]] = {}
    versions += [(article, staying[article.id]) for article in writer.articles([*staying])]

    counted = undo.counting(
        [each["key"] for each in gone], [each["key"] for each in restored], heirs
    )
    Records(writer.store, ImportRecord).append(record.but(undo=counted))
    Records(writer.store, Replaced).put(*inherited)
    batch = zip(
        prepare_all([each for each, _ in versions], writer.segmenter), versions, strict=True
    )
    writer.put([prepared._replace(origin=origin) for prepared, (_, origin) in batch])
    if gone:
        delete_traced(writer, [each["id"] for each in gone])


def _unchain(writer: IndexWriter, import_id: str) -> bool:
    """Where a later import keeps one of this one's versions, it gets the version before that.

    Undoing the later import would otherwise bring this one back. A version with an heir passes to
    that instead. Returns whether there were any.
    """
    records = Records(writer.store, Replaced)
    records.refresh()
    own = {"term": {"import_id": import_id}}
    query = {"bool": {"filter": written_by(import_id), "must_not": own}}
    if not (held := records.page(["_doc"], ARTICLES_A_TURN, query=query)):
        return False
    origins = [(each.article.id if each.article else "", each.origin) for each in held]
    whole = [(each, each.article) for each in held if each.article]
    found = heirs_of(writer.store, kept_versions(writer.store, whole))
    heirs = {each.id: heir for (each, _), heir in zip(whole, found, strict=True)}
    inherited, changed = [], []
    for each, before in zip(held, versions_before(writer.store, origins), strict=True):
        if heir := heirs.get(each.id):
            inherited += [before.but(import_id=heir)] if before else []
            changed.append(each.but(origin=each.origin | {"import": heir}))
        else:
            changed.append(_gone_back(each, before))
    writer.confirm_sole_writer()
    records.put(*inherited)
    records.put(*changed)
    return True


def _gone_back(held: Replaced, before: Replaced | None) -> Replaced:
    if before:
        return held.but(article=before.article, origin=before.origin)
    article = held.article if "replaced" in held.origin else None
    return held.but(article=article, origin={})
