"""Articles to prepared batches, on every core while the caller writes the batch before."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import chain, islice

from corpus.article import Article
from corpus.words import segmenter_for
from indexer.prepared import Prepared, prepare_all

# A batch is written in one turn of the lease, and other writers wait that long.
BATCH_ARTICLES = 3000
BATCH_CHARS = 3_000_000
# The most that a pool may have on Windows.
MAX_WORKERS = 61


def prepared_batches(
    articles: Iterable[Article], user_words: tuple[str, ...], workers: int | None = None
) -> Generator[list[Prepared], None, None]:
    """Batches in the order of the articles. Only a few are held at a time, however many follow.

    Another worker starts whenever the caller would have to wait, up to one for each core. Close
    the generator to stop them early.
    """
    batches = _batches(articles)
    first = list(islice(batches, 2))
    if len(first) < 2:  # Starting a worker would take longer than the work.
        yield from (_prepare_all(batch, user_words) for batch in first)
        return
    workers = workers or min(_usable_cores(), MAX_WORKERS)
    # Spawned, since a fork would copy the locks that other threads hold.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _set_up_worker)
    pending: deque[Future[list[Prepared]]] = deque()
    try:
        for batch in chain(first, batches):
            with _interrupts_held():
                pending.append(pool.submit(_prepare_all, batch, user_words))
            if pending[0].done() or len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker process was killed, most likely for want of memory. Run the command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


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


def _prepare_all(batch: list[Article], user_words: tuple[str, ...]) -> list[Prepared]:
    return prepare_all(batch, segmenter_for(user_words))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches every process of the job. A worker started in here never hears of it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker() -> None:
    """A worker gives way to the one writer and to searches, and ends when its parent is killed."""
    if sys.platform != "win32":
        os.nice(10)

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
