"""Making a store what a backup holds, on any supported engine.

It must not undo who may get in, the audit log, or readers' privacy.
"""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from pathlib import Path

from more_itertools import chunked
from pydantic import ValidationError

from corpus.article import Article
from corpus.errors import InputError
from engine.builds import Build, live_versions, sole_build
from engine.clock import WriteClock
from engine.consents import ACCOUNT_READER, Consent, forgotten_since, remove_histories
from engine.dictionary import save_dictionary
from engine.errors import IncompatibleData
from engine.gateway import put_action
from engine.lease import Lease
from engine.records import Records, remove_matching
from engine.store import Store, current_meta
from indexer.history.replaced import Replaced, stored_versions
from indexer.intake.kafka.offsets import Offsets, distrust_groups
from indexer.tones.models import forget_model, save_model
from indexer.upkeep.backup import described, stored_counts, stored_kinds
from indexer.upkeep.backup_file import Record, damaged, read_header, read_records
from indexer.upkeep.copying import copy_articles
from indexer.writing.index_writer import IndexWriter

ACCOUNTS = ("users", "looks", "audit")
"""The kinds of which an installation with users takes nothing from a backup."""
NEVER_DISCARDED = ("audit", Consent.KIND)
"""Their live indexes are never swapped out, so what is written during a restore stays too."""

_AT_ONCE = 1_000


def settle_accounts(store: Store, build: Build) -> bool:
    """Just before the swap, while no user can be added. Returns whether the live users stay."""
    users = store.engine.scan(store.index("users")) if store.is_used("users") else ()
    if readers := [ACCOUNT_READER + hit["_source"]["key"] for hit in users]:
        for kind in ACCOUNTS:
            build.leave_out(kind)
        of_accounts = {"prefix": {"user_id": ACCOUNT_READER}}
        theirs = {"terms": {"user_id": readers}}
        remove_histories(build, {"bool": {"filter": of_accounts, "must_not": theirs}})
    else:
        # Or else a removed user's browser would be signed in again.
        remove_matching(store, "sessions", {"bool": {"must_not": {"term": {"user": ""}}}})
    for kind in NEVER_DISCARDED:
        if restored := build.leave_out(kind):
            _add_missing(store, restored, store.index(kind))
    return bool(readers)


def forget_again(store: Store, backed_up_at: datetime) -> None:
    """Delete the histories of readers who have been forgotten since the backup was made."""
    for some in chunked(forgotten_since(store, backed_up_at), _AT_ONCE):
        remove_histories(store, {"terms": {"user_id": some}})


def _add_missing(store: Store, restored: str, live: str) -> None:
    for hits in chunked(store.engine.scan(restored), _AT_ONCE):
        there = store.engine.get(live, [hit["_id"] for hit in hits], ["id"])
        missing = (hit for hit in hits if hit["_id"] not in there)
        store.engine.bulk(put_action(live, hit["_id"], hit["_source"]) for hit in missing)
    store.engine.refresh(live)


_TRUE_OF_THESE_ARTICLES_ONLY = (Offsets.KIND,)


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
        known = {*self._header.known_kinds, *_TRUE_OF_THESE_ARTICLES_ONLY}
        return [kind for kind in stored_kinds() if kind not in known]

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
    ) -> bool:
        """Make the store what the backup holds. Until the last step, it stays as it was.

        Returns whether the store had users, and so kept its own `ACCOUNTS`.
        """
        restored = [kind for kind in stored_kinds() if kind not in self.later_kinds]

        def protect_existing_data() -> None:
            stored = stored_counts(store)
            at_stake = set(restored).difference(
                NEVER_DISCARDED, ACCOUNTS if "users" in stored else ()
            )
            counts = {kind: n for kind, n in stored.items() if kind in at_stake}
            if counts and not replace:
                raise InputError(
                    f"There is data under the index prefix {store.prefix!r} already "
                    f"({described(counts)}). Pass --replace to discard it, or set TINGCHAO_INDEX "
                    "to restore beside it. Nothing was changed."
                )

        protect_existing_data()
        clock = WriteClock(store)
        # A build of recommendations reads the events and replaces the neighbours, as we do.
        with sole_build(store) as build, Lease(store, "neighbours").wait_and_hold():
            # The present neighbours are made of other events.
            emptied = {*restored, "neighbours"} - {*self.counts, *NEVER_DISCARDED, "articles"}
            # Before the articles are copied, or today's corrections would be stamped into them.
            added = self.counts.keys() - {"articles"} | emptied & live_versions(store).keys()
            for kind in sorted(added):
                build.add(kind)
            dictionary = save_dictionary(store, self._header.dictionary)
            model = save_model(store, self._header.tone_model)
            replaced = store.live("articles")
            articles = build.add("articles", {"dictionary": dictionary, "tone_model": model})
            writer = IndexWriter(build, articles, clock.last_finished(), build.confirm)

            for kind, records in groupby(read_records(self._path), lambda record: record.kind):
                if kind == "articles":
                    copy_articles(writer, (record.document for record in records), on_progress)
                else:
                    index = build.index(kind)
                    store.engine.bulk(put_action(index, each.id, each.document) for each in records)
                    store.engine.refresh(index)
                    on_progress(self.counts[kind])

            if self.counts[Replaced.KIND]:
                orphans = [each["id"] for each, is_orphan in stored_versions(build) if is_orphan]
                Records(build, Replaced).remove(*orphans)

            for kind in sorted(emptied & live_versions(store).keys() - added):  # Made meanwhile.
                build.add(kind)

            with Lease(store, "users").hold(), clock.hold() as turn:
                protect_existing_data()  # Someone may have written meanwhile.
                has_users = settle_accounts(store, build)
                forget_again(build, self._header.made_at)
                distrust_groups(store)
                clock.confirm(turn)
                build.swap_in()
            forget_again(store, self._header.made_at)  # A reader may have asked during the swap.
            forget_model(store, replaced)
        return has_users
