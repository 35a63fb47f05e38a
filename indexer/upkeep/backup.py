"""Everything that users stored, to one file. `restoring.py` is the way back."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from corpus.errors import NotFound
from engine.builds import kinds, live_versions
from engine.dictionary import user_words
from engine.store import Store, current_meta
from indexer.history.replaced import Replaced, stored_versions
from indexer.tones.models import SHIPPED, model_name, packed_model
from indexer.upkeep.backup_file import FORMAT, Header, Record, write_backup
from indexer.upkeep.copying import stored_articles


def stored_kinds() -> list[str]:
    """Offsets come first and articles last, so a backup holds all that its records know of."""
    backed_up = {kind for kind in kinds() if current_meta(kind).get("backed_up", True)}
    return ["offsets", *sorted(backed_up - {"offsets", "articles"}), "articles"]


def stored_counts(store: Store) -> dict[str, int]:
    """By kind, without the empty ones."""
    counts = {}
    live = live_versions(store)
    for kind in stored_kinds():
        if kind in live:
            store.engine.refresh(live[kind].name)
            counts[kind] = store.engine.count(live[kind].name)
    return {kind: count for kind, count in counts.items() if count}


def back_up(
    store: Store, path: Path, on_progress: Callable[[int], None] = lambda _: None
) -> Counter[str]:
    """Holds every write acknowledged before the call. Writers need not pause."""
    live = live_versions(store)
    versions = {kind: live[kind] for kind in stored_kinds() if kind in live}
    if not versions:
        raise NotFound(
            f"There is nothing to back up under the index prefix {store.prefix!r}. "
            "Check TINGCHAO_INDEX, TINGCHAO_HOME and TINGCHAO_ES_URL."
        )
    articles = live.get("articles")
    header = Header(
        tingchao_backup=FORMAT,
        made_at=datetime.now(UTC),
        formats={kind: version.meta["format"] for kind, version in versions.items()},
        dictionary=list(user_words(store, articles)) if articles else [],
        known_kinds=stored_kinds(),
        tone_model=packed_model(store, model_name(articles)) if articles else SHIPPED,
    )

    def records() -> Iterator[Record]:
        for kind in versions:
            for record in _records_of(store, kind):
                yield record
                on_progress(1)

    return write_backup(path, header, records())


def _records_of(store: Store, kind: str) -> Iterator[Record]:
    index = store.index(kind)
    if kind == "articles":
        for document in stored_articles(store, index):
            yield Record(kind=kind, id=document["id"], document=document)
    elif kind == Replaced.KIND:
        for document, is_orphan in stored_versions(store):
            if not is_orphan:
                yield Record(kind=kind, id=document["id"], document=document)
    else:
        store.engine.refresh(index)
        for hit in store.engine.scan(index):
            yield Record(kind=kind, id=hit["_id"], document=hit["_source"])


def described(counts: dict[str, int]) -> str:
    """For example "articles: 1,200, monitors: 2"."""
    return ", ".join(f"{kind}: {count:,}" for kind, count in sorted(counts.items())) or "no records"
