"""A search by subject as engine clauses: which mentions it lists, and which articles still wait."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from corpus.errors import InputError
from corpus.mentions import Names
from corpus.text.folding import fold_typed
from engine.connection import Json
from engine.snapshots import Snapshot
from indexer.subjects.records import Subject, find_subject
from indexer.subjects.verdicts import VERDICTS, Verdict, among
from phrases import say
from search.query.clauses import match_clause
from search.query.criteria import Filters, Search
from search.query.expressions import AnyOf, Keyword


@dataclass(frozen=True)
class Focus:
    """A subject, and the verdicts on it that a search lists."""

    subject: Subject
    listed: frozenset[Verdict]

    def clause(self) -> Json:
        return among(self.subject.id, self.listed)


def subject_on(snapshot: Snapshot, subject_id: str) -> Subject:
    snapshot.require("mentions", say("subject_error.feature"))
    return find_subject(snapshot.store, subject_id)


def verdicts_listed(search: Search) -> dict[str, frozenset[Verdict]]:
    """By the subject's id. There are two only if the search stays `within` another subject."""
    if not search.subject_id:
        if any(each.role or each.risk for each in search.layers()):
            raise InputError(say("subject_error.needs_subject"))
        return {}
    stated: dict[str, list[Filters]] = {}
    for layer in search.layers():
        stated.setdefault(layer.subject or search.subject_id, []).append(layer)
    return {id_: frozenset(_passing_all(layers)) for id_, layers in stated.items()}


def _passing_all(layers: Collection[Filters]) -> Iterable[Verdict]:
    names_roles = any(each.role for each in layers)
    for verdict in VERDICTS:
        is_wanted = all(
            not wanted or value in wanted
            for each in layers
            for value, wanted in zip(verdict, (each.role, each.tone, each.risk), strict=True)
        )
        is_about = verdict.role in ("main", "section")
        if is_wanted and (names_roles or is_about or verdict.tone == "negative"):
            yield verdict


def any_name(names: Names) -> AnyOf:
    return AnyOf(tuple(Keyword(fold_typed(each)) for each in (names.name, *names.aliases)))


def naming(names: Names) -> Json:
    """The articles in which one of the names occurs. Synonym sets play no part."""
    return match_clause(any_name(names))


def waiting_for(subject: Subject) -> Json:
    """The articles that have yet to be judged under its present names. It suits revisions too."""
    return {
        "bool": {
            "filter": {"bool": {"should": [naming(subject.names), among(subject.id)]}},
            "must_not": {"range": {"judged_in": {"gte": subject.turn}}},
        }
    }
