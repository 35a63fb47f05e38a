"""Writing and deleting articles, one writer at a time.

A write goes down this file: `write_entries` identifies and prepares the articles, `write_batch`
does so again if another writer got ahead, and `write_together` takes the turn. `IndexWriter` then
places them in stories and stores them.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from corpus.article import Article
from corpus.document import digest_of
from corpus.text.words import segmenter_for
from engine.clock import WriteClock
from engine.connection import Json
from engine.dictionary import user_words
from engine.errors import EngineError
from engine.lease import LeaseLost
from engine.records import Records
from engine.store import Store
from indexer.files import Entry, Notice
from indexer.history.claims import claim
from indexer.history.recording import Recording
from indexer.history.replaced import delete_versions, importer_of, stamped
from indexer.stories.lookups import story_of
from indexer.stories.placing import Rehearsal
from indexer.subjects.records import roster_of
from indexer.writing.blocklist import Blocklist
from indexer.writing.deletions import Deletion, deleted_after
from indexer.writing.identities import Identities, Overtaken
from indexer.writing.index_writer import IndexWriter
from indexer.writing.known_articles import IndexShelf
from indexer.writing.prepared import Prepared, changing_among, prepare_all
from indexer.writing.turns import write_turn
from indexer.writing.write_queue import Outcome, Write, WriteQueue

# From this many articles, a write is rehearsed, and lets smaller ones go first.
LARGE_WRITE = 100


@dataclass(frozen=True)
class Written:
    outcomes: Counter[Outcome]
    ids: list[str]
    """The id that each entry got, in order. It is empty for one that was blocked."""
    notices: list[Notice]


def write_articles(
    store: Store,
    articles: Sequence[Article],
    recording: Recording | None = None,
    queue: WriteQueue | None = None,
) -> Counter[Outcome]:
    """Like `write_entries`, under the very ids that the articles have."""
    return write_entries(store, [*map(Entry.exact, articles)], recording, queue).outcomes


def write_entries(
    store: Store,
    entries: Sequence[Entry],
    recording: Recording | None = None,
    queue: WriteQueue | None = None,
) -> Written:
    """Add or replace the articles that are not blocked. They are durable and searchable on return.

    Without a `recording` this is an edit, which no undo takes back. With a `queue`, it shares its
    turn with the others that wait there.
    """
    words = user_words(store, store.last_seen("articles"))  # The turn checks them.
    blocklist = Blocklist.of(store, [each.article for each in entries])
    admitted = {at: each for at, each in enumerate(entries) if not blocklist.stops(each.article)}
    blocked: Counter[Outcome] = Counter({"blocked": len(entries) - len(admitted)})
    if recording:
        recording.begin()
        recording.count(blocked)
    identities = Identities(IndexShelf(store))
    roster = roster_of(store) if len(admitted) >= LARGE_WRITE else None  # The turn judges a few.
    batch = prepare_all(identities.settled([*admitted.values()]), segmenter_for(words), roster)
    pages = {each.page for each in entries if each.page}
    write = Write(batch, words, recording, pages=pages, found=recording.found if recording else {})
    outcomes = write_batch(store, write, identities, queue)
    stored = dict(zip(admitted, identities.written(len(batch)), strict=True))
    notices = list(identities.notices())
    if recording:
        for notice in notices:
            recording.note(notice)
        recording.end()
    ids = [stored[at].id if at in stored else "" for at in range(len(entries))]
    return Written(outcomes + blocked, ids, notices)


def write_batch(
    store: Store, write: Write, identities: Identities, queue: WriteQueue | None = None
) -> Counter[Outcome]:
    """The batch is the next from `identities`, and is made anew if another writer got ahead."""
    while True:
        ids = [each.id for each in write.batch]
        write = replace(write, confirm=partial(identities.confirm, ids))
        try:
            return queue.write(write) if queue else write_together(store, [write])[0]
        except Overtaken:
            articles = identities.next_articles(len(ids))
            write = replace(write, batch=prepare_all(articles, segmenter_for(write.prepared_with)))


def write_together(store: Store, writes: Sequence[Write]) -> list[Counter[Outcome]]:
    """In one turn. No article may be in two of them."""
    articles = [each for write in writes for each in write.batch]
    is_large = len(articles) >= LARGE_WRITE
    rehearsal = rehearse(store, articles, writes[0].rehearsal) if is_large else None
    stored = None
    try:
        with write_turn(store, gives_way=is_large) as writer:
            stored = writer.stamps_of(articles)
            writer.put_over(stored, _changes(writer, writes, stored), rehearsal=rehearsal)
    except LeaseLost:
        if stored is None:
            raise
        _write_the_rest(store, writes, stored, lost_turn=writer.turn)
    return [*map(_count, writes)]


def rehearse(
    store: Store, batch: Sequence[Prepared], earlier: Rehearsal | None = None
) -> Rehearsal | None:
    try:
        finished = WriteClock(store).last_finished()
        return IndexWriter(store, store.live("articles"), finished + 1).rehearse(batch, earlier)
    except EngineError:
        return None  # A rebuild may have dropped the index. Any other fault shows in the turn.


def _write_the_rest(
    store: Store, writes: Sequence[Write], before: Mapping[str, Json], lost_turn: int
) -> None:
    """Part of a lost turn may be missing. What others have changed since is newer, and stays."""
    articles = [each for write in writes for each in write.batch]
    with write_turn(store) as writer:
        now = writer.stamps_of(articles)
        changed = {id_ for id_ in now if now[id_] != before.get(id_)}
        deleted = deleted_after(store, lost_turn, [each.id for each in articles])
        writer.put_over(now, _changes(writer, writes, now, passed_over=changed | deleted))


def _changes(
    writer: IndexWriter,
    writes: Sequence[Write],
    stored: Mapping[str, Json],
    passed_over: Collection[str] = (),
) -> list[Prepared]:
    for write in writes:
        write.confirm(stored)
    return [each for write in writes for each in _changes_of(write, writer, stored, passed_over)]


def _changes_of(
    write: Write, writer: IndexWriter, stored: Mapping[str, Json], passed_over: Collection[str]
) -> list[Prepared]:
    """The articles to store. What an undo of the import will need is recorded first."""
    wanted = [each for each in write.batch if each.id not in passed_over]
    if user_words(writer.store, writer.index) != write.prepared_with:  # A rebuild came in between.
        wanted = prepare_all([each.article() for each in wanted], writer.segmenter)
    changing = changing_among(wanted, stored)
    for each in write.batch:
        write.found.setdefault(each.id, stored.get(each.id))
    if not (recording := write.recording):
        return changing
    shared = [
        each.digest
        for each in wanted
        if each.digest == (stamps := stored.get(each.id, {})).get("digest")
        and importer_of(stamps) not in (None, recording.id)
    ]
    if not (changing or shared):
        return []
    import_id = recording.before_writing(write.outcomes(wanted))
    if shared:
        claim(writer, import_id, shared)
    return stamped(writer, import_id, changing, stored)


def _count(write: Write) -> Counter[Outcome]:
    """Once it is stored, so that no retry can follow."""
    outcomes = write.outcomes(write.batch)
    for each in write.batch:
        write.found.pop(each.id, None)
    if write.recording:
        write.recording.count(outcomes)
    return outcomes


def claim_stored(
    store: Store, articles: Sequence[Article], recording: Recording | None
) -> list[bool]:
    """Whether each is stored just as it is. If so, no undo of another import takes it away."""
    shelf = IndexShelf(store)
    if not (any(stored := shelf.holds(articles)) and recording):
        return stored
    with write_turn(store, gives_way=True) as writer:
        if any(stored := shelf.holds(articles)):
            digests = [*map(digest_of, compress(articles, stored))]
            claim(writer, recording.before_writing({}), digests)
    return stored


def delete_article(store: Store, article_id: str) -> None:
    with write_turn(store) as writer:
        story_of(store, article_id)  # Raises if there is no such article.
        delete_traced(writer, [article_id])


def delete_traced(writer: IndexWriter, ids: Collection[str]) -> None:
    """The articles go last, so that a kill strands no version and a rebuild misses no delete."""
    delete_versions(writer, ids)
    Records(writer.store, Deletion).put(*(Deletion(id=each, turn=writer.turn) for each in ids))
    writer.delete(ids)
