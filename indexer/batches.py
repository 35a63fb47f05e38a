"""Articles to prepared batches, on every core while the caller writes the batch before."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice

from corpus.article import Article
from corpus.words import segmenter_for
from indexer.prepared import Prepared, prepare_all
from indexer.workers import interrupts_held, usable_cores, worker_pool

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
    workers = workers or min(usable_cores(), MAX_WORKERS)
    pending: deque[Future[list[Prepared]]] = deque()
    with worker_pool(workers) as pool:
        for batch in chain(first, batches):
            with interrupts_held():
                pending.append(pool.submit(_prepare_all, batch, user_words))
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


def _prepare_all(batch: list[Article], user_words: tuple[str, ...]) -> list[Prepared]:
    return prepare_all(batch, segmenter_for(user_words))
