"""Judging the articles that were stored before a subject was made or changed.

Storing an article again is all it takes, since every write stamps it. That is no arrival, so no
monitor takes it for new. What still waits is read from the index and not from a checkpoint, so
this can be killed anywhere, and run twice at once.
"""

from collections.abc import Callable, Collection

from corpus.document import ARTICLE_FIELDS, article_in
from corpus.text.words import segmenter_for
from engine.dictionary import user_words
from engine.store import Store
from indexer.subjects.records import Subject, list_subjects, roster_of
from indexer.writing.prepared import prepare_all
from indexer.writing.turns import write_turn
from search.query.subjects import waiting_for

ARTICLES_A_TURN = 500


def judge_waiting(store: Store, on_progress: Callable[[int, int], None] = lambda *_: None) -> int:
    """Until no article waits for any subject. Returns how many were judged.

    `on_progress` is given that number so far, and the total. Subjects take turns, so that a large
    one does not hold up the newest articles of the next.
    """
    done = 0
    while waiting := _waiting(store):
        on_progress(done, done + sum(count for _, count in waiting))
        for subject, _ in waiting:
            done += judge_newest(store, subject)
    if done:
        on_progress(done, done)
    return done


def judge_newest(store: Store, subject: Subject, most: int | None = None) -> int:
    """One turn's worth. They are prepared and judged before it, so other writers wait little."""
    index = store.live("articles")
    body = {
        "query": waiting_for(subject),
        "sort": ["newest", "key"],
        "size": most or ARTICLES_A_TURN,
        "_source": ARTICLE_FIELDS,
    }
    if not (hits := store.engine.search(index.name, body)["hits"]["hits"]):
        return 0
    words = user_words(store, index)
    articles = [article_in(hit["_source"], store.zone) for hit in hits]
    batch = prepare_all(articles, segmenter_for(words), roster_of(store))
    with write_turn(store, gives_way=True) as writer:
        if user_words(store, writer.index) != words:  # A rebuild came in between.
            return 0
        writer.restamp(batch)
    return len(batch)


def judge_now(store: Store, article_ids: Collection[str]) -> None:
    """Ahead of the others that wait."""
    with write_turn(store) as writer:
        writer.regroup(article_ids)


class Judging:
    """The service's job. It notices a changed subject without searching the articles."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._judged_up_to = 0

    def has_work(self) -> bool:
        return roster_of(self._store).turn > self._judged_up_to

    def run(self, progress: Callable[[int, int], None]) -> None:
        turn = roster_of(self._store).turn
        judge_waiting(self._store, progress)
        self._judged_up_to = turn


def _waiting(store: Store) -> list[tuple[Subject, int]]:
    subjects = list_subjects(store)
    if not (subjects and (index := store.live("articles")).format.has("mentions")):
        return []
    counts = ((each, store.engine.count(index.name, waiting_for(each))) for each in subjects)
    return [(subject, count) for subject, count in counts if count]
