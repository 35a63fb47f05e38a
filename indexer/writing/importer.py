"""Importing a stream of articles. Whatever stops it, running it again finishes the job."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar

from corpus.article import Article
from engine.backoff import backoff
from engine.dictionary import user_words
from engine.errors import EngineUnavailable
from engine.store import Store
from indexer.files import Entry, Notice, Rejection
from indexer.history.recording import Recording
from indexer.stories.lookups import count_stories
from indexer.subjects.records import roster_of
from indexer.writing.batches import BATCH_CHARS, prepared_batches, size_of, usable_cores
from indexer.writing.blocklist import Blocklist
from indexer.writing.identities import ENTRIES_AT_ONCE, Identities
from indexer.writing.known_articles import IndexShelf
from indexer.writing.write_queue import Write
from indexer.writing.writer import claim_stored, write_batch, write_together
from phrases import say

# Long enough for a node to restart.
PATIENCE = 120.0
# A batch that a worker rehearses is placed twice. That pays only with many likely copies to read,
# and with a core that the engine and the main process leave idle.
ARTICLES_FOR_WORKERS_TO_REHEARSE = 100_000
_CORES_FOR_WORKERS_TO_REHEARSE = 3

T = TypeVar("T")


@dataclass(frozen=True)
class ImportSummary:
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    stories: int = 0
    """In the whole index, counted at the end."""
    stories_exact: bool = True
    blocked: int = 0

    @property
    def imported(self) -> int:
        return self.new + self.updated + self.unchanged


def import_articles(
    store: Store,
    items: Iterable[Article | Entry | Rejection | Notice],
    on_progress: Callable[[ImportSummary], None] = lambda _: None,
    on_report: Callable[[Rejection | Notice], None] = lambda _: None,
    *,
    on_wait: Callable[[EngineUnavailable], None] = lambda _: None,
    patience: float = PATIENCE,
    workers: int | None = None,
    recording: Recording | None = None,
) -> ImportSummary:
    """Write the articles in order. The callbacks run in the caller's thread.

    An article is stored under its id. An entry is first looked for among the stored articles, and
    goes no further if it is there unchanged.
    With a `recording`, the import is a record and can be undone.

    `on_progress` follows each batch, which is then durable and searchable. `on_wait` tells of an
    engine that went away and is waited for, up to `patience` seconds each time.
    """
    summary = ImportSummary()

    identities = Identities(IndexShelf(store))

    def leave_out(reason: Literal["rejected", "blocked", "unchanged"], count: int = 1) -> None:
        nonlocal summary
        summary = replace(summary, **{reason: getattr(summary, reason) + count})
        if recording:
            recording.count({reason: count})

    def tell(report: Rejection | Notice) -> None:
        if isinstance(report, Rejection):
            leave_out("rejected")
            if recording and recording.reject(report):
                patiently(recording.save_rejects)
        elif recording:
            recording.note(report)
        on_report(report)

    def accepted() -> Iterator[Article | Entry]:
        for item in items:
            if isinstance(item, Rejection | Notice):
                tell(item)
            elif blocklist.stops(item.article if isinstance(item, Entry) else item):
                leave_out("blocked")
            else:
                if recording and isinstance(item, Entry):
                    recording.note_layout(item.layout)
                yield item

    def articles() -> Iterator[Article]:
        for run in _runs(accepted()):
            if isinstance(run, Article):
                yield from identities.settled([Entry.exact(run)])
                continue
            stored = patiently(
                partial(claim_stored, store, [each.article for each in run], recording)
            )
            changing = patiently(partial(identities.changing, run, stored))
            if unchanged := len(run) - len(changing):
                leave_out("unchanged", unchanged)
                on_progress(summary)
            yield from changing

    def stage() -> Store | None:
        if (workers or usable_cores()) < _CORES_FOR_WORKERS_TO_REHEARSE:
            return None
        stored = patiently(lambda: store.engine.count(store.index("articles")))
        return store if stored >= ARTICLES_FOR_WORKERS_TO_REHEARSE else None

    def patiently(work: Callable[[], T]) -> T:
        for attempt, _ in enumerate(backoff(patience)):
            try:
                return work()
            except EngineUnavailable as error:
                failure = error
                if attempt == 0:
                    on_wait(error)
        raise EngineUnavailable(
            say("import_error.gave_up", cause=failure, seconds=patience)
        ) from failure

    words = user_words(store, store.live("articles"))
    blocklist = Blocklist.of(store)
    # An empty turn mends a write that was cut short, so that rows are compared with all it left.
    patiently(partial(write_together, store, [Write([], words)]))
    if recording:
        recording.begin()
    roster = partial(patiently, partial(roster_of, store))
    with closing(prepared_batches(articles(), words, workers, roster, stage)) as batches:
        for batch, rehearsal in batches:
            write = Write(batch, words, recording, rehearsal=rehearsal)
            outcomes = patiently(partial(write_batch, store, write, identities))
            identities.written(len(batch))
            if recording:
                patiently(recording.save_rejects)
            summary = replace(
                summary,
                new=summary.new + outcomes["new"],
                updated=summary.updated + outcomes["updated"],
                unchanged=summary.unchanged + outcomes["unchanged"],
            )
            on_progress(summary)
    for notice in identities.notices():
        tell(notice)
    if recording:
        patiently(recording.end)
    stories, exact = patiently(partial(count_stories, store))
    return replace(summary, stories=stories, stories_exact=exact)


def _runs(items: Iterable[Article | Entry]) -> Iterator[Article | list[Entry]]:
    """Entries, as many together as are looked up at once."""
    run: list[Entry] = []
    size = 0
    for item in items:
        if run and (isinstance(item, Article) or len(run) >= ENTRIES_AT_ONCE or size > BATCH_CHARS):
            yield run
            run, size = [], 0
        if isinstance(item, Article):
            yield item
        else:
            run.append(item)
            size += size_of(item.article)
    if run:
        yield run
