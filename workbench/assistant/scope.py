"""The search that an assistant states, and the monitors and subjects that it names."""

from collections.abc import Mapping

from pydantic import Field

from corpus.errors import InputError, NotFound
from corpus.text.folding import fold
from engine.connection import Json
from indexer.subjects.records import list_subjects
from monitoring.monitors import find_monitor, list_monitors
from search.paging.asking import as_question
from search.query.criteria import Filters, Flag, Name
from workbench.assistant.tools import Arguments, Call
from workbench.pages.shared.view import Asked, View

_MOST_OFFERED = 20
_TOOL_FOR_VIEW = {"review": "review", "statements": "review", "topics": "topics"}
SINCE = "Published at or after: a date (2025-03-01), an ISO 8601 time, or an age (24h, 7d)."
UNTIL = "Like `since`. A date includes its whole day."


class Scope(Filters, Arguments):
    q: str = Field(
        default="",
        description="Keywords, not a sentence: a run of Chinese is one exact keyword, so put "
        'spaces between words. `云溪 (停水|断水) -招聘`, `"exact text"`, `title:停水`, '
        "`水务 NEAR/20 处罚`. Empty: every article.",
    )
    since: Name = Field(default="", description=SINCE)
    until: Name = Field(default="", description=UNTIL)
    subject: Name = Field(
        default="", description="A subject's id or name: only articles that mention it."
    )
    monitor: Name = Field(default="", description="A monitor's id or name: only its matches.")
    only_new: bool = Field(
        default=False, description="With `monitor`: only stories that the user has not seen."
    )
    flag: tuple[Flag, ...] = Field(default=(), description="With `monitor`: only these flags.")
    topic: str = Field(default="", description="An id from `topics`: only that topic's stories.")

    def view(self, call: Call, **shown: object) -> View:
        """The workbench's own page for it, so that a link shows what the tool answered."""
        stated = self.model_dump(include=Scope.model_fields.keys() - {"only_new"}) | shown
        # The page would read a query that finds nothing as a question. A tool never does.
        stated["exact"] = bool(self.q and not self.monitor)
        if self.subject:
            stated["subject"] = subject_id(call, self.subject)
        if self.monitor:
            stated["monitor"] = monitor = monitor_id(call, self.monitor)
            if self.only_new:
                stated["new_after"] = find_monitor(call.service, monitor, call.caller).seen
        elif self.only_new or self.flag:
            raise InputError("`only_new` and `flag` belong to a monitor. Add `monitor`.")
        return View(call.service, Asked(**stated), call.caller)

    def question(self, call: Call) -> Json | None:
        """For a search that found nothing: the call that would answer `q`, if it is a question."""
        if not (found := as_question(call.service, self.q)):
            return None
        return {
            "hint": "`q` was taken as exact keywords. If it is a question, make this call, and "
            "keep your other arguments.",
            "tool": _TOOL_FOR_VIEW.get(found.view, "search"),
            "arguments": found.search,
            "reading": [{"words": each.words, **each.search} for each in found.reading],
        }


def link_to(view: View, **changes: object) -> str:
    return view.service.public_url + view.link("/search", **changes)


def monitor_id(call: Call, given: str) -> str:
    names = {each.id: each.plan.name for each in list_monitors(call.service)}
    return _id_among(names, given, "monitor")


def subject_id(call: Call, given: str) -> str:
    names = {each.id: each.name for each in list_subjects(call.service.store)}
    return _id_among(names, given, "subject")


def _id_among(names: Mapping[str, str], given: str, kind: str) -> str:
    if given in names:
        return given
    named = [id_ for id_, name in names.items() if fold(name) == fold(given.strip())]
    if len(named) == 1:
        return named[0]
    if named:
        raise InputError(f"Several {kind}s are called {given}. Give an id: {', '.join(named)}.")
    offered = ", ".join([*names.values()][:_MOST_OFFERED]) or "none"
    raise NotFound(
        f"There is no {kind} {given}. The team has {offered}; `watchlist` lists them all. "
        "For anything else, put keywords in `q`."
    )
