"""Turning a plan's 主体 words into a subject, for a new monitor or one that is running."""

from collections.abc import Sequence

from corpus.errors import InputError
from corpus.mentions import Names
from corpus.text.folding import fold
from corpus.text.searchable import name_form
from engine.editing import AsRead
from indexer.subjects.records import Subject, list_subjects
from monitoring.monitors import Monitor, change_monitor, check_plan, find_monitor
from monitoring.plans import Plan
from phrases import say
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.syntax import loosely_quoted
from search.service import Service
from search.subjects.keeping import create_subject


def with_subject(service: Service, plan: Plan) -> Plan:
    """The plan with a subject in place of its 主体 words, if it has such words and no subject."""
    if not plan.can_take_subject:
        return plan
    # Nothing is made for a plan that would be refused. A role or a risk must wait for its subject.
    check_plan(service, plan.model_copy(update={"role": (), "risk": ()}))
    subject = subject_for(service, plan.subjects)
    return plan.model_copy(update={"subject": subject.id, "subjects": ()})


def change_to_subject(service: Service, monitor_id: str) -> Monitor:
    """Its marks, flags, rules and channels stay, so no old story becomes new. Safe to repeat."""
    monitor = find_monitor(service, monitor_id)
    if monitor.plan.subject:
        return monitor
    if not monitor.plan.subjects:
        raise InputError(say("monitor_error.no_subject_words"))
    plan = with_subject(service, monitor.plan)
    return change_monitor(service, monitor.id, plan, as_read=AsRead(fields=monitor.plan.editable()))


def subject_for(service: Service, words: Sequence[str]) -> Subject:
    """The subject that the words name, or else a new one, which is called by the first of them.

    A subject's names take no synonyms, so those of the words become aliases, and no hit is lost.
    """
    query = Search(q="|".join(map(loosely_quoted, words)))
    expansions = on_latest(service, query, lambda ranking: ranking.resolved.expansions)
    name, *aliases = [*words, *(word for each in expansions for word in each.synonyms)]
    wanted = _forms(name, *aliases)
    known = [
        each
        for each in list_subjects(service.store)
        if _forms(each.name) <= wanted <= _forms(each.name, *each.aliases)
    ]
    closest = min(known, key=lambda each: len(each.aliases), default=None)
    return closest or create_subject(service, Names(name, tuple(aliases)))


def _forms(*names: str) -> set[str]:
    return {name_form(fold(each)) for each in names}
