"""Articles to prepared batches, on every core while the caller writes the batch before."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from corpus.article import Article
from corpus.text.words import segmenter_for
from engine.backoff import backoff
from engine.store import Store
from indexer.stories.placing import Rehearsal
from indexer.subjects.roster import Roster
from indexer.writing.prepared import Prepared, prepare_all, with_verdicts
from indexer.writing.writer import rehearse
from phrases import say

_NICENESS = 10
_AUTOGROUP = Path("/proc/self/autogroup")


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    # Spawned, since a fork would copy the locks that other threads hold.
    spawning = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, spawning, _set_up, gc.get_threshold()[:1])
    try:
        yield pool
    except BrokenProcessPool:
        raise ChildProcessError(say("import_error.worker_killed")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches every process of the job. A worker started in here never hears of it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up(collecting_after: int) -> None:
    gc.set_threshold(collecting_after)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)
        if os.access(_AUTOGROUP, os.W_OK):
            _lower_own_session()


def _lower_own_session() -> None:
    """With autogroups, Linux weighs niceness only within a session, and the engine has another."""
    os.setsid()
    for _ in backoff(patience=10):
        with suppress(OSError):  # The kernel takes ten such changes a second.
            _AUTOGROUP.write_text(str(_NICENESS))
            return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


# A batch is written in one turn of the lease, and other writers wait that long.
BATCH_ARTICLES = 3000
BATCH_CHARS = 3_000_000
# The most that a pool may have on Windows.
MAX_WORKERS = 61


class Batch(NamedTuple):
    articles: list[Prepared]
    rehearsal: Rehearsal | None = None


def prepared_batches(
    articles: Iterable[Article],
    user_words: tuple[str, ...],
    workers: int | None = None,
    roster: Callable[[], Roster] = Roster,
    stage: Callable[[], Store | None] = lambda: None,
) -> Generator[Batch, None, None]:
    """Batches in the order of the articles. Only a few are held at a time, however many follow.

    Another worker starts whenever the caller would have to wait, up to one for each core. Close
    the generator to stop them early. The `roster` is asked for each batch, as subjects may change.
    So is the `stage`: the store in which the worker is to rehearse the batch, if any.
    """
    batches = _batches(articles)
    first = list(islice(batches, 2))
    if len(first) < 2:  # Starting a worker would take longer than the work.
        yield from (Batch(prepare_all(each, segmenter_for(user_words), roster())) for each in first)
        return
    workers = workers or min(usable_cores(), MAX_WORKERS)
    pending: deque[Future[Batch]] = deque()
    with worker_pool(workers) as pool:
        for batch in chain(first, batches):
            subjects, store = roster(), stage()
            with interrupts_held():
                pending.append(pool.submit(_work_on, batch, user_words, subjects, store))
            if pending[0].done() or len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def size_of(article: Article) -> int:
    return len(article.title) + len(article.content) + sum(map(len, article.extra.values()))


def _batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    batch: list[Article] = []
    size = 0
    for article in articles:
        batch.append(article)
        size += size_of(article)
        if len(batch) >= BATCH_ARTICLES or size >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _work_on(
    articles: list[Article], user_words: tuple[str, ...], roster: Roster, store: Store | None
) -> Batch:
    prepared = prepare_all(articles, segmenter_for(user_words), roster)
    if store:
        with closing(store.engine):
            return Batch(prepared, rehearse(store, prepared))
    return Batch(with_verdicts(prepared))
