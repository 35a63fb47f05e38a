"""Making a store what a backup holds, on any supported engine."""

from collections import Counter
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from pydantic import ValidationError

from corpus.article import Article
from corpus.errors import InputError
from engine.builds import live_versions, sole_build
from engine.dictionary import save_dictionary
from engine.errors import IncompatibleData
from engine.gateway import put_action
from engine.lease import Lease
from engine.store import Store, current_meta
from indexer.backup import described, stored_counts, stored_kinds
from indexer.backup_file import (
    Record,
    damaged,
    read_header,
    read_records,
)
from indexer.copying import copy_articles
from indexer.index_writer import IndexWriter
from indexer.tones.models import forget_model, save_model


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
