"""From a search as it was stated to the clauses that find its matches on one snapshot.

Synonyms, flags, marks and topics are stored apart from the articles, and are looked up here.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from corpus.errors import InputError
from engine.connection import Json
from engine.records import Records
from engine.snapshots import Snapshot
from indexer.subjects.records import Subject
from phrases import say
from search.query.clauses import match_clause, require_fields
from search.query.criteria import ORDERING, Search
from search.query.expressions import EVERYTHING, Expression
from search.query.filters import TIMED, filter_clauses, period_clauses
from search.query.flags import Flags, flags_of, monitors_with_flags
from search.query.novelty import Novelty, wider_search
from search.query.subjects import Focus, subject_on, verdicts_listed, waiting_for
from search.query.synonyms.expansion import Expansion, expanded
from search.query.syntax import parse
from search.query.topic_stories import TopicStories, parts_of, topic_holding


@dataclass(frozen=True)
class Resolved:
    clauses: tuple[Json, ...]
    """An article matches if it satisfies them all."""
    expression: Expression
    """The query with its synonyms."""
    expansions: list[Expansion]
    flags: Flags | None
    topic: TopicStories | None
    focus: Focus | None


class Resolver:
    """Serves one request. It looks each thing up once, so a search and its variants agree."""

    def __init__(self, snapshot: Snapshot, now: datetime) -> None:
        self.snapshot = snapshot
        self.now = now
        self._query = cache(partial(_query_on, snapshot))
        self._matching = cache(partial(match_clause, index_format=snapshot.format))
        self._filters = cache(partial(filter_clauses, snapshot))
        self._flags_by_monitor: dict[str, Flags] = {}
        self._subjects: dict[str, Subject] = {}
        self._topics: dict[str, TopicStories] = {}
        self._resolved: dict[tuple[object, ...], Resolved] = {}

    def resolve(self, search: Search) -> Resolved:
        if search.sort == "risk" and not search.subject_id:
            raise InputError(say("subject_error.needs_subject"))
        key = tuple(getattr(search, name) for name in Search.model_fields if name not in ORDERING)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(search)
        return self._resolved[key]

    def expect(self, searches: Collection[Search]) -> None:
        """Find out in two requests what many searches would each ask for."""
        store, monitor_ids = self.snapshot.store, {each.flags_of for each in searches} - {""}
        for id_ in monitor_ids - monitors_with_flags(store, monitor_ids):
            self._flags_by_monitor.setdefault(id_, Flags({}, {}))
        if self.snapshot.format.has("mentions"):
            subject_ids = sorted({each.subject for each in searches} - {""})
            self._subjects = Records(store, Subject).get_all(subject_ids) | self._subjects

    def _flags(self, monitor_id: str) -> Flags:
        if monitor_id not in self._flags_by_monitor:
            self._flags_by_monitor[monitor_id] = flags_of(self.snapshot, monitor_id)
        return self._flags_by_monitor[monitor_id]

    def _subject(self, subject_id: str) -> Subject:
        if subject_id not in self._subjects:
            self._subjects[subject_id] = subject_on(self.snapshot, subject_id)
        return self._subjects[subject_id]

    def _resolve(self, search: Search) -> Resolved:
        expression, expansions = self._query(search.q)
        clauses = [
            self._matching(expression, subject_id=search.subject_id),
            *self._narrowing(search),
        ]
        if search.story_id:
            clauses.append({"term": {"story": int(search.story_id, 16)}})
        if flags := self._flags(search.flags_of) if search.flags_of else None:
            clauses.append(flags.clause(search))
        elif search.flag or search.assignee:
            raise InputError(say("monitor_error.flags_of"))
        if mark := search.new_after:
            clauses.append(self._new_since(mark, search, clauses).stories())
            if search.new_among:
                wider = wider_search(search)
                clauses.append(self._new_since(mark, wider, self.resolve(wider).clauses).stories())
        if search.matched_after:
            clauses.append(self._new_since(search.matched_after, search, clauses).articles())
        if topic := self._topic(search.topic) if search.topic else None:
            clauses.append({"terms": {"story": list(topic.copies)}})
        if search.timed:  # Last, so that it makes no old story new.
            clauses.append(TIMED)
        focus = self._focuses(search).get(search.subject_id)
        return Resolved(tuple(clauses), expression, expansions, flags, topic, focus)

    def _focuses(self, search: Search) -> dict[str, Focus]:
        listed = verdicts_listed(search)
        return {id_: Focus(self._subject(id_), verdicts) for id_, verdicts in listed.items()}

    def _narrowing(self, search: Search) -> list[Json]:
        mentions = [each.clause() for each in self._focuses(search).values()]
        period = period_clauses(*search.period(self.now))
        return [*mentions, *self._filters(search.filters()), *period]

    def _new_since(self, mark: int, search: Search, matches: Sequence[Json]) -> Novelty:
        def matching_revisions() -> list[Json]:
            """A revision has no story: it counts for the one that its article is in now."""
            matching = match_clause(self._query(search.q)[0], subject_id=search.subject_id)
            return [matching, *self._narrowing(search)]

        unjudged = [waiting_for(each.subject) for each in self._focuses(search).values()]
        return Novelty(self.snapshot, [*matches], matching_revisions, mark, unjudged)

    def _topic(self, topic_id: str) -> TopicStories:
        if topic_id not in self._topics:
            article_id, among = parts_of(topic_id)
            matches = {"bool": {"filter": self.resolve(among).clauses}}
            self._topics[topic_id] = topic_holding(self.snapshot, matches, article_id)
        return self._topics[topic_id]


def _query_on(snapshot: Snapshot, query: str) -> tuple[Expression, list[Expansion]]:
    stated = parse(query) if query else EVERYTHING
    require_fields(stated, snapshot)
    return expanded(stated, snapshot)
