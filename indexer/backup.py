"""Everything that users stored, to one file and back, on any supported engine."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from pydantic import ValidationError

from corpus.article import Article
from corpus.errors import InputError, NotFound
from engine.builds import kinds, live_versions, sole_build
from engine.dictionary import save_dictionary, user_words
from engine.errors import IncompatibleData
from engine.gateway import put_action
from engine.lease import Lease
from engine.store import Store, current_meta
from indexer.backup_file import (
    FORMAT,
    Header,
    Record,
    damaged,
    read_header,
    read_records,
    write_backup,
)
from indexer.copying import copy_articles, stored_articles
from indexer.index_writer import IndexWriter
from indexer.tones.models import SHIPPED, forget_model, model_name, packed_model, save_model


def stored_kinds() -> list[str]:
    """Articles come last, so a backup holds every article that its other records know of."""
    backed_up = {kind for kind in kinds() if current_meta(kind).get("backed_up", True)}
    return [*sorted(backed_up - {"articles"}), "articles"]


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
    else:
        store.engine.refresh(index)
        for hit in store.engine.scan(index):
            yield Record(kind=kind, id=hit["_id"], document=hit["_source"])


class Backup:
    """A backup file that has been read to its end and found whole."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._header = read_header(path)
        known = {kind: current_meta(kind)["format"] for kind in stored_kinds()}
        if any(format_ > known.get(kind, 0) for kind, format_ in self._header.formats.items()):
            raise IncompatibleData(
                f"{path} holds data from a newer release. Upgrade Tingchao; nothing was changed."
            )
        self.counts: Counter[str] = Counter()
        for record in read_records(path):
            self._check(record)
            self.counts[record.kind] += 1

    @property
    def later_kinds(self) -> list[str]:
        """The kinds of record that this backup predates. A restore leaves those as they are."""
        return [kind for kind in stored_kinds() if kind not in self._header.known_kinds]

    def _check(self, record: Record) -> None:
        if record.kind not in self._header.formats:
            raise damaged(self._path)
        if record.kind == "articles":
            try:
                Article.model_validate(record.document)
            except ValidationError as error:
                raise damaged(self._path) from error

    def restore(
        self,
        store: Store,
        on_progress: Callable[[int], None] = lambda _: None,
        *,
        replace: bool = False,
    ) -> None:
        """Make the store what the backup holds. Until the last step, it stays as it was."""
        restored = [kind for kind in stored_kinds() if kind not in self.later_kinds]

        def protect_existing_data() -> None:
            counts = {kind: n for kind, n in stored_counts(store).items() if kind in restored}
            if counts and not replace:
                raise InputError(
                    f"There is data under the index prefix {store.prefix!r} already "
                    f"({described(counts)}). Pass --replace to discard it, or set TINGCHAO_INDEX "
                    "to restore beside it. Nothing was changed."
                )

        protect_existing_data()
        write_lease = Lease(store, "write")
        # A build of recommendations reads the events and replaces the neighbours, as we do.
        with sole_build(store) as build, Lease(store, "neighbours").wait_and_hold():
            for kind in sorted(self.counts.keys() - {"articles"}):
                build.add(kind)
            dictionary = save_dictionary(store, self._header.dictionary)
            model = save_model(store, self._header.tone_model)
            replaced = store.live("articles")
            articles = build.add("articles", {"dictionary": dictionary, "tone_model": model})
            writer = IndexWriter(build, articles, write_lease.last_finished(), build.confirm)

            for kind, records in groupby(read_records(self._path), lambda record: record.kind):
                if kind == "articles":
                    copy_articles(writer, (record.document for record in records), on_progress)
                else:
                    index = build.index(kind)
                    store.engine.bulk(put_action(index, each.id, each.document) for each in records)
                    store.engine.refresh(index)
                    on_progress(self.counts[kind])

            # The present neighbours are made of other events.
            emptied = {*restored, "neighbours"} - {*self.counts, "articles"}
            for kind in sorted(emptied & live_versions(store).keys()):
                build.add(kind)

            with write_lease.hold() as turn:
                protect_existing_data()  # Someone may have written meanwhile.
                write_lease.confirm(turn)
                build.swap_in()
            forget_model(store, replaced)


def described(counts: dict[str, int]) -> str:
    """For example "articles: 1,200, monitors: 2"."""
    return ", ".join(f"{kind}: {count:,}" for kind, count in sorted(counts.items())) or "no records"
