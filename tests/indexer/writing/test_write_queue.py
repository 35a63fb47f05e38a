"""Writes that wait together share a turn, and each is still answered for itself."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from corpus.article import Article
from engine.backoff import backoff
from engine.errors import EngineUnavailable
from indexer.history.recording import Recording
from indexer.writing.write_queue import WriteQueue
from indexer.writing.writer import write_articles, write_together
from tests.searching import prose
from tests.stored import documents_in


def queued(store, articles, commit):
    """Each article's future and recording. The first is committed when all the others wait."""
    begun, all_wait = Event(), Event()

    def held_back(writes):
        begun.set()
        all_wait.wait()
        return commit(writes)

    queue, sent = WriteQueue(held_back), []
    with ThreadPoolExecutor(len(articles)) as clients:
        for before, article in enumerate(articles):
            recording = Recording(store, "api")
            future = clients.submit(write_articles, store, [article], recording, queue)
            sent.append((future, recording))
            for _ in backoff(60, longest=0.02):
                if begun.is_set() and len(queue._waiting) == before:
                    break
        all_wait.set()
    return sent


def test_waiting_posts_share_a_turn_unless_they_write_one_article(store):
    texts = [("a", "one"), ("a", "one"), ("b", "two"), ("c", "two"), ("d", "three"), ("d", "four")]
    articles = [Article(id=id_, content=prose(seed)) for id_, seed in texts]
    sent = queued(store, articles, lambda writes: write_together(store, writes))

    outcomes = [[*future.result()] for future, _ in sent]
    assert outcomes == [["new"], ["unchanged"], ["new"], ["new"], ["new"], ["updated"]]
    a, b, c, d = map(documents_in(store, "articles").get, "abcd")
    assert a["turn"] < b["turn"] == c["turn"] == d["arrived"] < d["turn"]
    assert b["story"] == c["story"]
    assert d["content"] == prose("four")
    origins = [each["origin"]["import"] for each in (a, b, c, d)]
    assert origins == [sent[at][1].id for at in (0, 2, 3, 5)]


def test_a_failed_commit_fails_its_own_writes_and_no_later_one(store):
    def failing_in_company(writes):
        if len(writes) > 1:
            raise EngineUnavailable("The engine went away.")
        return write_together(store, writes)

    articles = [Article(id=id_, content=prose(id_)) for id_ in "abcc"]
    sent = queued(store, articles, failing_in_company)
    assert [bool(future.exception()) for future, _ in sent] == [False, True, True, False]
    assert documents_in(store, "articles").keys() == {"a", "c"}
