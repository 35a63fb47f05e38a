"""Writing and deleting articles, one writer at a time."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, filterfalse

from corpus.article import Article
from corpus.words import segmenter_for
from engine.connection import Json
from engine.dictionary import user_words
from engine.errors import EngineError
from engine.lease import Lease, LeaseLost
from engine.records import Records
from engine.store import Store
from indexer import stories
from indexer.blocklist import Blocklist
from indexer.deletions import Deletion, deleted_after
from indexer.history.recording import Recording
from indexer.history.replaced import stamped
from indexer.index_writer import IndexWriter
from indexer.outcomes import Outcome, changing_among, outcomes_of
from indexer.placing import Rehearsal
from indexer.prepared import Prepared, prepare_all
from indexer.turns import write_turn
from indexer.write_queue import Write, WriteQueue

# From this many articles, a write is rehearsed, and lets smaller ones go first.
LARGE_WRITE = 100


def write_articles(
    store: Store,
    articles: Sequence[Article],
    recording: Recording | None = None,
    queue: WriteQueue | None = None,
) -> Counter[Outcome]:
    """Add or replace the articles that are not blocked. They are durable and searchable on return.

    Without a `recording` this is an edit, which no undo takes back. With a `queue`, it shares its
    turn with the others that wait there.
    """
    words = user_words(store, store.last_seen("articles"))  # The turn checks them.
    admitted = list(filterfalse(Blocklist.of(store, articles).stops, articles))
    blocked: Counter[Outcome] = Counter({"blocked": len(articles) - len(admitted)})
    if recording:
        recording.begin()
        recording.count(blocked)
    write = Write(prepare_all(admitted, segmenter_for(words)), words, recording)
    outcomes = queue.write(write) if queue else write_together(store, [write])[0]
    if recording:
        recording.end()
    return outcomes + blocked


def write_prepared(
    store: Store,
    batch: Sequence[Prepared],
    prepared_with: tuple[str, ...],
    recording: Recording | None = None,
) -> Counter[Outcome]:
    return write_together(store, [Write(batch, prepared_with, recording)])[0]


def write_together(store: Store, writes: Sequence[Write]) -> list[Counter[Outcome]]:
    """In one turn. No article may be in two of them."""
    everything = [each for write in writes for each in write.batch]

    is_large = len(everything) >= LARGE_WRITE

    def changes(
        writer: IndexWriter, stored: Mapping[str, Json], settled: Collection[str] = ()
    ) -> list[Prepared]:
        return [*chain(*(_changes_of(write, writer, stored, settled) for write in writes))]

    rehearsal = _rehearse(store, everything) if is_large else None
    before = None
    try:
        with write_turn(store, gives_way=is_large) as writer:
            before = writer.stamps_of(everything)
            writer.put_over(before, changes(writer, before), rehearsal=rehearsal)
    except LeaseLost:
        if before is None:
            raise
        # Part of the batch may be missing. What others have changed since is newer, and stays.
        lost_turn = writer.turn
        with write_turn(store) as writer:
            now = writer.stamps_of(everything)
            changed = {id_ for id_ in now if now[id_] != before.get(id_)}
            deleted = deleted_after(store, lost_turn, [each.id for each in everything])
            writer.put_over(now, changes(writer, now, settled=changed | deleted))
    outcomes = [outcomes_of(write.batch, before or {}) for write in writes]
    for write, counts in zip(writes, outcomes, strict=True):
        if write.recording:
            write.recording.count(counts)
    return outcomes


def _rehearse(store: Store, batch: Sequence[Prepared]) -> Rehearsal | None:
    try:
        finished = Lease(store, "write").last_finished()
        return IndexWriter(store, store.live("articles"), finished + 1).rehearse(batch)
    except EngineError:
        return None  # A rebuild may have dropped the index. Any other fault shows in the turn.


def _changes_of(
    write: Write, writer: IndexWriter, stored: Mapping[str, Json], settled: Collection[str]
) -> list[Prepared]:
    wanted = [each for each in write.batch if each.id not in settled]
    if user_words(writer.store, writer.index) != write.prepared_with:  # A rebuild came in between.
        wanted = prepare_all([each.article() for each in wanted], writer.segmenter)
    changing = changing_among(wanted, stored)
    if not (changing and write.recording):
        return changing
    import_id = write.recording.before_writing(outcomes_of(wanted, stored))
    return stamped(writer, import_id, changing, stored)


def delete_article(store: Store, article_id: str) -> None:
    with write_turn(store) as writer:
        stories.story_of(store, article_id)  # Raises if there is no such article.
        delete_traced(writer, [article_id])


def delete_traced(writer: IndexWriter, ids: Collection[str]) -> None:
    """The traces come first, so that a rebuild in progress cannot miss the delete."""
    Records(writer.store, Deletion).put(*(Deletion(id=each, turn=writer.turn) for each in ids))
    writer.delete(ids)
