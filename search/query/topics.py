"""Which of a search's stories make one topic. Nothing is stored: topics follow the query."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from corpus.errors import NotFound
from corpus.gist import gists_of
from corpus.words import segmenter_for
from engine.connection import Json
from engine.snapshots import Snapshot

MAX_STORIES = 3_000
_STORIES_AT_ONCE = 250
_CANDIDATES_A_SHARD = 100_000

# Each clustering holds a matrix of its stories, so many requests at once must take turns.
_clustering = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class TopicStories:
    copies: Mapping[int, int]
    """Each story's matching articles, starting with the story whose headline says it best."""
    words: tuple[str, ...]

    @property
    def lead(self) -> int:
        return next(iter(self.copies))


class _Story(NamedTuple):
    story: int
    copies: int
    earliest_key: int


def topics_among(snapshot: Snapshot, query: Json) -> Sequence[TopicStories]:
    """The topics of the most copied stories among the matches of an engine query."""
    return _topics_of(snapshot, _most_copied(snapshot, query))


def topic_holding(snapshot: Snapshot, query: Json, article_id: str) -> TopicStories:
    named = {"query": {"term": {"id": article_id}}, "_source": ["story"]}
    for hit in snapshot.search(named)["hits"]["hits"]:
        for topic in topics_among(snapshot, query):
            if hit["_source"]["story"] in topic.copies:
                return topic
    raise NotFound(
        "This topic's leading article has left the search that gave it. List the topics again."
    )


def _most_copied(snapshot: Snapshot, query: Json) -> tuple[_Story, ...]:
    # Ties go by story, which is a hash: so they are a fair sample, and always the same one.
    candidates = MAX_STORIES if snapshot.shards == 1 else _CANDIDATES_A_SHARD
    terms = {"field": "story", "size": MAX_STORIES, "shard_size": candidates}
    answer = snapshot.search({"size": 0, "query": query, "aggs": {"stories": {"terms": terms}}})
    buckets = answer["aggregations"]["stories"]["buckets"]
    copies = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    if not copies:
        return ()
    earliest = {
        "size": len(copies),
        "track_total_hits": False,
        "query": {"bool": {"filter": [query, {"terms": {"story": list(copies)}}]}},
        "sort": ["oldest", "key"],
        "collapse": {"field": "story"},
        "stored_fields": "_none_",
    }
    hits = snapshot.search(earliest)["hits"]["hits"]
    keys = {hit["fields"]["story"][0]: hit["sort"][1] for hit in hits}
    return tuple(_Story(story, count, keys[story]) for story, count in copies.items())


@lru_cache(maxsize=8)
def _topics_of(snapshot: Snapshot, stories: tuple[_Story, ...]) -> Sequence[TopicStories]:
    """Remembered, so that opening a topic and turning its pages do not find it again."""
    from corpus.topics import clusters_of  # SciPy would slow the start of every plain search.

    if not stories:
        return ()
    segmenter = segmenter_for(snapshot.user_words)
    with _clustering:
        clusters = clusters_of(gists_of(_documents(snapshot, stories), segmenter))
    return tuple(
        TopicStories({stories[at].story: stories[at].copies for at in each.members}, each.words)
        for each in clusters
    )


def _documents(snapshot: Snapshot, stories: Sequence[_Story]) -> Iterator[tuple[Json, int]]:
    """Each story's earliest match and copies. The engine reads a batch while the last is used."""

    def read(start: int) -> list[tuple[Json, int]]:
        batch = stories[start : start + _STORIES_AT_ONCE]
        # Engines hand over a whole source sooner than some of its fields.
        body = {"size": len(batch), "query": {"terms": {"key": [e.earliest_key for e in batch]}}}
        hits = snapshot.search(body)["hits"]["hits"] if batch else []
        found = {hit["_source"]["story"]: hit["_source"] for hit in hits}
        return [(found[each.story], each.copies) for each in batch]

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read, 0)
        for start in range(0, len(stories), _STORIES_AT_ONCE):
            batch, coming = coming.result(), reader.submit(read, start + _STORIES_AT_ONCE)
            yield from batch
