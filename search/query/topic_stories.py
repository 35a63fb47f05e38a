"""Which of a search's stories make one topic. Nothing is stored: topics follow the query.

A topic's id is one of its articles, and the search among whose stories it was found.
Topics follow the query, so the id carries the query along. Any search can then be narrowed to the
topic without changing what the topic is.
"""

import base64
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from more_itertools import flatten, sliced
from pydantic import TypeAdapter

from corpus.errors import InputError, NotFound
from corpus.gist import gists_of
from corpus.text.words import segmenter_for
from engine.ahead import read_ahead
from engine.connection import Json
from engine.snapshots import Snapshot
from engine.store import Store
from phrases import say
from search.query.criteria import ORDERING, Search

_PARTS = TypeAdapter(tuple[str, Search])


def topic_ids_of(article_ids: Iterable[str], search: Search) -> list[str]:
    # A request may be a subclass, with a size or a format.
    matching = Search.model_fields.keys() - ORDERING
    among = Search.model_validate(search.model_dump(include=matching))
    stated = (_PARTS.dump_json((each, among), exclude_defaults=True) for each in article_ids)
    return [base64.urlsafe_b64encode(each).decode().rstrip("=") for each in stated]


def parts_of(topic_id: str) -> tuple[str, Search]:
    try:
        article_id, among = _PARTS.validate_json(base64.urlsafe_b64decode(f"{topic_id}=="))
        if not among.topic:
            return article_id, among
    except ValueError:
        pass
    raise InputError(say("search_error.topic_id"))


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


class Story(NamedTuple):
    story: int
    copies: int
    earliest_key: int
    version: tuple[Store, str, int]
    """Where the earliest match is stored, and the turn that wrote it."""


@dataclass(frozen=True)
class Gathering:
    """A key for what is worked out from these stories. A write to others does not change it."""

    snapshot: Snapshot = field(compare=False)
    stories: tuple[Story, ...]


def topics_among(snapshot: Snapshot, query: Json) -> Sequence[TopicStories]:
    """The topics of the most copied stories among the matches of an engine query."""
    return _topics_of(Gathering(snapshot, most_copied(snapshot, query)))


def topic_holding(snapshot: Snapshot, query: Json, article_id: str) -> TopicStories:
    """The article's story holds its topic together, even once it no longer matches."""
    named = {"query": {"term": {"id": article_id}}, "_source": ["story"]}
    if not (hits := snapshot.search(named)["hits"]["hits"]):
        raise NotFound(say("search_error.topic_gone"))
    story, stories = hits[0]["_source"]["story"], most_copied(snapshot, query)
    if all(each.story != story for each in stories):
        stories += most_copied(snapshot, {"term": {"story": story}})
    return next(each for each in _topics_of(Gathering(snapshot, stories)) if story in each.copies)


def most_copied(snapshot: Snapshot, query: Json) -> tuple[Story, ...]:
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
        "docvalue_fields": ["turn"],
    }
    hits = snapshot.search(earliest)["hits"]["hits"]
    firsts = {hit["fields"]["story"][0]: hit for hit in hits}

    def story_of(story: int, first: Json) -> Story:
        version = snapshot.store, first["_index"], first["fields"]["turn"][0]
        return Story(story, copies[story], first["sort"][1], version)

    return tuple(story_of(story, firsts[story]) for story in copies)


@lru_cache(maxsize=8)
def _topics_of(gathering: Gathering) -> Sequence[TopicStories]:
    """Remembered, so that opening a topic and turning its pages do not find it again."""
    from corpus.topics import clusters_of  # SciPy would slow the start of every plain search.

    snapshot, stories = gathering.snapshot, gathering.stories
    if not stories:
        return ()
    segmenter = segmenter_for(snapshot.user_words)
    with _clustering:
        clusters = clusters_of(gists_of(documents_of(snapshot, stories), segmenter))
    return tuple(
        TopicStories({stories[at].story: stories[at].copies for at in each.members}, each.words)
        for each in clusters
    )


def documents_of(snapshot: Snapshot, stories: Sequence[Story]) -> Iterator[tuple[Json, int]]:
    """Each story's earliest match and copies. The engine reads a batch while the last is used."""

    def read(batch: Sequence[Story]) -> list[tuple[Json, int]]:
        # Engines hand over a whole source sooner than some of its fields.
        body = {"size": len(batch), "query": {"terms": {"key": [e.earliest_key for e in batch]}}}
        hits = snapshot.search(body)["hits"]["hits"]
        found = {hit["_source"]["story"]: hit["_source"] for hit in hits}
        return [(found[each.story], each.copies) for each in batch]

    return flatten(read_ahead(map(read, sliced(stories, _STORIES_AT_ONCE))))
