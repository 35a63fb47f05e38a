"""The new stories of many searches at once, found among the articles that changed after a mark.

It settles the plain cases of `novelty.py` in a few requests, however many searches there are. A
search that would need revisions, or that has too many new matches, gets no answer here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from more_itertools import chunked

from corpus.engagement import COUNTS
from engine.clock import WriteClock
from engine.connection import Json
from engine.snapshots import Snapshot
from indexer.subjects.verdicts import verdicts_by_term
from search.paging.ranking import WINDOW
from search.paging.risks import Harm, severity_of
from search.paging.totals import Counts, terms_of
from search.query.novelty import IS_REVISED, changed_after, settled_at, stories_among

# Engines answer with up to 65,535 buckets.
_SEARCHES_AT_ONCE = 50
_MOST_MATCHES = 1_000
# The engine first holds a bucket for each of these, for each search that matches it.
_MOST_CHANGED = 20_000
_FIELDS = ("key", "story", "arrived", "oldest", "newest", "mentions", "engagement", *COUNTS)


@dataclass(frozen=True, slots=True)
class Arrival:
    """What it takes to rank and count an article without reading it."""

    key: int
    story: int
    turn: int
    oldest: int
    newest: int
    mentions: Sequence[str]
    engagement: int
    counts: Counts

    @classmethod
    def of(cls, fields: Json) -> "Arrival":
        key, story, turn, oldest, newest = (fields[name][0] for name in _FIELDS[:5])
        mentions, (engagement,) = fields.get("mentions", ()), fields.get("engagement", (0,))
        counts = {name: fields[name][0] for name in COUNTS if name in fields}
        return cls(key, story, turn, oldest, newest, mentions, engagement, counts)

    def severity(self, subject_id: str) -> int:
        """0 unless it is negative toward the subject."""
        verdicts = verdicts_by_term(subject_id)
        return next(severity_of(verdicts[each]) for each in self.mentions if each in verdicts)


NewStories = Mapping[int, Sequence[Arrival]]
"""Each story's matches."""


def lead_of(matches: Sequence[Arrival], subject_id: str) -> Arrival:
    """The match that `hits_of_stories` shows: the earliest or, with a subject, the worst."""
    if subject_id:
        return min(matches, key=lambda each: (-each.severity(subject_id), each.newest, each.key))
    return min(matches, key=lambda each: (each.oldest, each.key))


def harms_of(stories: NewStories, subject_id: str) -> dict[int, Harm]:
    """As `harms_by` gives them."""
    harms: dict[int, Harm] = {}
    for each in chain(*stories.values()):
        if severity := each.severity(subject_id):
            harm = Harm(severity, 1, each.engagement, each.newest)
            harms[each.story] = harm.joined(harms.get(each.story))
    return harms


class Arrivals:
    """Serves one snapshot, and reads each article of it once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._changed_after = cache(self._count_changed)
        self._by_key: dict[int, Arrival] = {}

    def any_of_each(self, mark: int, clauses: Sequence[Json]) -> list[bool]:
        """Whether an article that satisfies the clause may have changed after the mark."""
        if not 0 < (changed := self._changed_after(mark)) <= _MOST_CHANGED:
            return [changed > 0] * len(clauses)
        return [each["doc_count"] > 0 for each in self._each([changed_after(mark)], clauses)]

    def new_stories(self, mark: int, queries: Sequence[Json]) -> list[NewStories | None]:
        """Of each query, provided that nothing waits for its subject. None: only it can tell."""
        if not 0 < (changed := self._changed_after(mark)) <= _MOST_CHANGED:
            return [None if changed else {} for _ in queries]
        touched = self._touched(mark, queries)
        if not (stories := {story for each in touched for story in each or ()}):
            return touched
        known = self._known(mark, queries, touched, stories)
        revised = self._having(IS_REVISED, stories)

        def new_of(found: NewStories, old: Collection[int]) -> NewStories | None:
            new = {story: found[story] for story in sorted(found) if story not in old}
            return new if revised.isdisjoint(new) else None

        return [found and new_of(found, old) for found, old in zip(touched, known, strict=True)]

    def _touched(self, mark: int, queries: Sequence[Json]) -> list[NewStories | None]:
        """For each query, its matches that have changed."""
        buckets = self._each([changed_after(mark)], queries, "key")
        listed = [_values(each) if each["doc_count"] <= _MOST_MATCHES else None for each in buckets]
        self._read(chain.from_iterable(filter(None, listed)))
        return [None if keys is None else self._by_story(keys) for keys in listed]

    def _by_story(self, keys: Iterable[int]) -> NewStories | None:
        stories = defaultdict(list)
        for key in keys:
            if (match := self._by_key[key]).turn > self._snapshot.turn:
                return None  # A snapshot may hold part of a later turn.
            stories[match.story].append(match)
        return stories

    def _known(
        self,
        mark: int,
        queries: Sequence[Json],
        touched: Sequence[NewStories | None],
        stories: Collection[int],
    ) -> list[list[int]]:
        """For each query, those of its stories that had a match at the mark."""
        settled = settled_at(mark, self._failed)
        old = self._having(settled, stories)
        asked = {at: own for at, each in enumerate(touched) if (own := old & {*(each or ())})}
        clauses = [{"bool": {"filter": [_in(own), queries[at]]}} for at, own in asked.items()]
        buckets = dict(zip(asked, self._each([_in(old), settled], clauses, "story"), strict=True))
        return [_values(buckets[at]) if at in buckets else [] for at in range(len(queries))]

    def _each(self, among: list[Json], clauses: Sequence[Json], listing: str = "") -> list[Json]:
        """A bucket for each clause. The engine's limit on clauses holds for each on its own."""
        values = {"aggs": {"values": terms_of(listing, _MOST_MATCHES)}} if listing else {}
        buckets = []
        for some in chunked(clauses, _SEARCHES_AT_ONCE):
            each = {"filters": {"filters": some}} | values
            body = {"size": 0, "query": {"bool": {"filter": among}}, "aggs": {"each": each}}
            buckets += self._snapshot.search(body)["aggregations"]["each"]["buckets"]
        return buckets

    def _read(self, keys: Iterable[int]) -> None:
        fields = {"stored_fields": "_none_", "docvalue_fields": _FIELDS}
        for some in chunked(set(keys) - self._by_key.keys(), WINDOW):
            answer = self._snapshot.search({"size": len(some), "query": _in(some, "key"), **fields})
            read = (Arrival.of(hit["fields"]) for hit in answer["hits"]["hits"])
            self._by_key |= {each.key: each for each in read}

    def _having(self, article: Json, stories: Collection[int]) -> set[int]:
        return set(chain.from_iterable(stories_among(self._snapshot, [_in(stories), article])))

    def _count_changed(self, mark: int) -> int:
        body = {"query": changed_after(mark), "size": 0, "track_total_hits": _MOST_CHANGED + 1}
        return int(self._snapshot.search(body)["hits"]["total"]["value"])

    @cached_property
    def _failed(self) -> list[int]:
        return WriteClock(self._snapshot.store).failed_turns()


def _values(bucket: Json) -> list[int]:
    return [each["key"] for each in bucket["values"]["buckets"]]


def _in(values: Iterable[int], field: str = "story") -> Json:
    return {"terms": {field: sorted(values)}}
