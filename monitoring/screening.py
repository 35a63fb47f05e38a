"""Looking at many monitors together, so that few of them need requests of their own.

The screen only spares work. Whatever it cannot settle, or fails on, a monitor's own look finds out.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

from more_itertools import map_reduce

from corpus.errors import InputError
from engine.connection import Json
from engine.errors import EngineError
from engine.snapshots import Snapshot
from engine.upgrade import UpgradePending
from monitoring.monitors import Monitor
from monitoring.news import Teller, ToldStory
from monitoring.spikes import last_spikes
from monitoring.watching import Watch, mentioning
from search.paging.arrivals import Arrivals, NewStories
from search.paging.coverage import pending_on
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

Answer = TypeVar("Answer")

_log = logging.getLogger("tingchao.monitors")


@dataclass(frozen=True, eq=False)
class Look:
    """What a monitor will be asked."""

    monitor: Monitor
    earliest: int
    """The lowest of the marks that are in question."""
    is_unprinted: bool
    told: Collection[int]
    """The marks after which its channels await news."""

    def searches(self, now: datetime) -> set[Search]:
        """Those whose new stories will be wanted."""
        monitor, rules = self.monitor, self.monitor.alerts
        due = [rules.narrowed(monitor.search(m)) for m in self.told if not rules.is_quiet(now)]
        printed = [monitor.search(monitor.reported)] if self.is_unprinted else []
        return {each for each in (*printed, *due) if each and each.new_after}


class _Question(NamedTuple):
    """About the articles that changed after the mark and satisfy the clause."""

    look: Look
    search: Search
    mark: int
    clause: Json


class _Shared(NamedTuple):
    """What is read once for a snapshot, whichever monitors ask."""

    snapshot: Snapshot
    arrivals: Arrivals
    teller: Teller


class Screen:
    """Serves one round."""

    def __init__(self, service: Service, now: datetime | None) -> None:
        self._service, self._now = service, now
        self._shared: _Shared | None = None
        self._watches: dict[Look, Watch] = {}
        self._unready: set[Look] = set()
        """Those that may have an article to judge first, or a spike to look for or to tell."""

    def pass_through(self, looks: Sequence[Look]) -> None:
        """Those that `watch` will be asked for next."""
        self._watches = {}
        try:
            if looks:
                read = partial(self._screen, looks)
                on_latest(self._service, Search(sort="oldest"), read, self._now)
        except (EngineError, InputError):
            pass  # If it lasts, the monitor that meets it reports it.
        except Exception:
            _log.exception("The monitors could not be screened, and are checked one by one.")

    def watch(self, look: Look) -> Watch:
        screened = self._watches.get(look)
        if screened and look not in self._unready:
            return screened
        watch = Watch.of(self._service, look.monitor, self._now, look.earliest)
        # Had it judged an article, it would be on a later snapshot.
        if screened and screened.view.snapshot == watch.view.snapshot:
            return replace(watch, found=screened.found)
        return watch

    def _screen(self, looks: Sequence[Look], view: Ranking) -> None:
        snapshot, monitors = view.snapshot, [each.monitor for each in looks]
        if not (self._shared and self._shared.snapshot == snapshot):
            self._shared = _Shared(snapshot, Arrivals(snapshot), Teller(self._service.public_url))
        view.expect([Search(flags_of=each.id, subject=each.plan.subject) for each in monitors])
        searches, readable = list[_Question](), list[Look]()
        for look in looks:
            with suppress(InputError, UpgradePending):  # Its own look reports what cannot be run.
                _widest(view, look.monitor.search())
                searches += [_about(view, look, each) for each in look.searches(view.now)]
                readable.append(look)
        arrivals = self._shared.arrivals
        self._unready = _to_judge(arrivals, view, readable) | _spiking(arrivals, view, readable)
        found = _found(self._shared, view, searches)
        self._watches = {
            look: Watch(self._service, look.monitor, view, [], found.get(look, {}))
            for look in readable
        }


def _widest(view: Ranking, search: Search) -> Ranking:
    """Without its flags. They take several requests, which a monitor without news is spared."""
    return view.beside(search.model_copy(update={"new_after": 0, "flags_of": ""}))


def _about(view: Ranking, look: Look, search: Search) -> _Question:
    return _Question(look, search, search.new_after, _widest(view, search).query())


def _to_judge(arrivals: Arrivals, view: Ranking, looks: Sequence[Look]) -> set[Look]:
    """Those whose subject has both articles that wait, and a mention that may be new."""
    asked, subjects = [], {}
    for look in looks:
        search = Search(subject=look.monitor.plan.subject, sort="newest")
        if focus := view.beside(search).resolved.focus:
            subjects[look] = focus.subject
            asked.append(_Question(look, search, look.earliest, mentioning(focus.subject)))
    mentioned = (each.look for each, is_so in _answers(arrivals.any_of_each, asked) if is_so)
    return {look for look in mentioned if pending_on(view.snapshot, subjects[look])}


def _spiking(arrivals: Arrivals, view: Ranking, looks: Sequence[Look]) -> set[Look]:
    """Those with a match in which no spike was looked for yet, or with a spike to tell."""
    watching = {look.monitor.id: look for look in looks if look.monitor.alerts.watches_spikes}
    asked = [_about(view, k, k.monitor.search(k.monitor.watched)) for k in watching.values()]
    growing = {each.look for each, is_so in _answers(arrivals.any_of_each, asked) if is_so}
    last = last_spikes(view.snapshot.store, watching)
    return growing | {watching[id_] for id_, turn in last.items() if turn > watching[id_].earliest}


def _found(
    shared: _Shared, view: Ranking, questions: Sequence[_Question]
) -> Mapping[Look, dict[Search, list[ToldStory]]]:
    found: dict[Look, dict[Search, list[ToldStory]]] = {each.look: {} for each in questions}
    untold: list[tuple[_Question, Ranking, NewStories]] = []
    for question, stories in _answers(shared.arrivals.new_stories, questions):
        look, search = question.look, question.search
        if stories == {}:
            found[look][search] = []
        # Most rounds leave a digest's stories untold.
        elif stories and (look.is_unprinted or not look.monitor.alerts.digest_minutes):
            matches = view.beside(search.model_copy(update={"new_after": 0}))
            untold.append((question, matches, _relevant(matches, stories)))
    shared.teller.read_ahead(view, {each.search: stories for each, _, stories in untold})
    for question, matches, stories in untold:
        found[question.look][question.search] = shared.teller.told(matches, stories)
    return found


def _relevant(matches: Ranking, stories: NewStories) -> NewStories:
    triage = matches.flags.triage if matches.flags else {}
    left_out = {story for story, each in triage.items() if not each.suits(matches.search)}
    return {story: each for story, each in stories.items() if story not in left_out}


def _answers(
    ask: Callable[[int, list[Json]], list[Answer]], questions: Sequence[_Question]
) -> Iterator[tuple[_Question, Answer]]:
    """Those of one mark are asked together."""
    for mark, some in map_reduce(questions, lambda each: each.mark).items():
        yield from zip(some, ask(mark, [each.clause for each in some]), strict=True)
