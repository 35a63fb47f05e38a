"""Writing and deleting articles, one writer at a time."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import filterfalse
from threading import Event

from corpus.article import Article
from corpus.words import segmenter_for
from engine.connection import Json
from engine.dictionary import user_words
from engine.errors import EngineRejected
from engine.lease import Lease, LeaseLost
from engine.records import Records
from engine.store import Store
from indexer import stories
from indexer.blocklist import Blocklist
from indexer.deletions import Deletion, deleted_after
from indexer.history.recording import Recording
from indexer.history.replaced import stamped
from indexer.index_writer import IndexWriter, Outcome, outcomes_of
from indexer.mending import mend, unmended
from indexer.prepared import Prepared, prepare_all


def write_articles(
    store: Store, articles: Sequence[Article], recording: Recording | None = None
) -> Counter[Outcome]:
    """Add or replace the articles that are not blocked. They are durable and searchable on return.

    Without a `recording` this is an edit, which no undo takes back.
    """
    words = user_words(store, store.live("articles"))
    admitted = list(filterfalse(Blocklist.of(store, articles).stops, articles))
    blocked: Counter[Outcome] = Counter({"blocked": len(articles) - len(admitted)})
    if recording:
        recording.begin()
        recording.count(blocked)
    outcomes = write_prepared(store, prepare_all(admitted, segmenter_for(words)), words, recording)
    if recording:
        recording.end()
    return outcomes + blocked


def write_prepared(
    store: Store,
    batch: Sequence[Prepared],
    prepared_with: tuple[str, ...],
    recording: Recording | None = None,
) -> Counter[Outcome]:
    def suited_to(writer: IndexWriter) -> Sequence[Prepared]:
        if user_words(store, writer.index) == prepared_with:
            return batch
        # A rebuild came in between.
        return prepare_all([each.article() for each in batch], writer.segmenter)

    def put(writer: IndexWriter, stored: Mapping[str, Json], wanted: Sequence[Prepared]) -> None:
        latest = {each.id: each for each in wanted}.values()
        changing = [each for each in latest if each.differs_from(stored.get(each.id, {}))]
        if changing and recording:
            import_id = recording.before_writing(outcomes_of(wanted, stored))
            changing = stamped(writer, import_id, changing, stored)
        writer.put_over(stored, changing)

    before = None
    try:
        with write_turn(store) as writer:
            before = writer.stamps_of(batch)
            put(writer, before, suited_to(writer))
    except LeaseLost:
        if before is None:
            raise
        # Part of the batch may be missing. What others have changed since is newer, and stays.
        lost_turn = writer.turn
        with write_turn(store) as writer:
            now = writer.stamps_of(batch)
            changed = {id_ for id_ in now if now[id_] != before.get(id_)}
            settled = changed | deleted_after(store, lost_turn, [each.id for each in batch])
            put(writer, now, [each for each in suited_to(writer) if each.id not in settled])
    outcomes = outcomes_of(batch, before or {})
    if recording:
        recording.count(outcomes)
    return outcomes


def delete_article(store: Store, article_id: str) -> None:
    with write_turn(store) as writer:
        stories.story_of(store, article_id)  # Raises if there is no such article.
        delete_traced(writer, [article_id])


def delete_traced(writer: IndexWriter, ids: Collection[str]) -> None:
    """The traces come first, so that a rebuild in progress cannot miss the delete."""
    Records(writer.store, Deletion).put(*(Deletion(id=each, turn=writer.turn) for each in ids))
    writer.delete(ids)


def mend_late_writes(store: Store) -> None:
    """For a bulk that arrived after its lease had passed on, and whose sender never came back."""
    if unmended(store, store.index("articles")):
        with _turn(store) as writer:
            mend(writer)


@contextmanager
def write_turn(store: Store) -> Iterator[IndexWriter]:
    """The sole right to change the live index.

    Two writers that each looked up copies and then wrote would miss each other's articles. One
    that finds that it lost the lease on the way mends what it wrote, and raises `LeaseLost`.
    """
    try:
        with _turn(store) as writer:
            yield writer
    except LeaseLost:
        mend_late_writes(store)
        raise


@contextmanager
def _turn(store: Store) -> Iterator[IndexWriter]:
    lease, writing = Lease(store, "write"), Event()

    def before_a_change() -> None:
        lease.confirm(turn)
        writing.set()

    with lease.hold(has_worked=writing.is_set) as turn:
        writer = IndexWriter(store, store.live("articles"), turn.number, before_a_change)
        try:
            if turn.follows_failure:
                mend(writer)
            yield writer
        except EngineRejected:
            lease.confirm(turn)  # If it is lost, that is why: a later turn's work was in the way.
            raise
        if writing.is_set():
            lease.confirm(turn)
