"""A plain question on the search page.

It leads to the address of the search that it was read as, which every part of the page then shares.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from corpus.questions import View as QuestionView
from search.paging.asking import ReadWords, as_question, ask

if TYPE_CHECKING:  # The view needs this module.
    from workbench.pages.shared.view import View

_TABS: dict[QuestionView, str] = {
    "origin": "story",
    "review": "review",
    "statements": "review",
    "topics": "topic",
}


def link_as_question(view: "View") -> str | None:
    """None for a query that is to be searched for as it is."""
    asked = view.asked
    if asked.exact or asked.question or asked.monitor or asked.cursor:
        return None
    if not (reading := as_question(view.service, asked.q)):
        return None
    changes = reading.changes
    if reading.view in _TABS:
        changes |= {"by": _TABS[reading.view], "dedup": "story"}
    link = view.link(**changes, question=asked.q, read=sorted(changes.keys() - {"q"}))
    return link + "#statements" * (reading.view == "statements")


class Chip(NamedTuple):
    part: ReadWords
    without: str
    """The address of the search that lacks it."""

    def shows(self, name: str, value: str) -> bool:
        read = self.part.search.get(name)
        return value in read if isinstance(read, list) else value == read


def chips_of(view: "View") -> Iterator[Chip]:
    """The parts of the question that still apply."""
    asked = view.asked
    parts = ask(view.service, asked.question).reading
    terms = [str(each.search["q"]) for each in parts if "q" in each.search]
    terms = [term for term in dict.fromkeys(terms) if f" {term} " in f" {asked.q} "]
    shown: set[str] = set()
    for part in parts:
        without: dict[str, object] = {}
        for name, value in part.search.items():
            now = getattr(asked, name)
            if name == "q" and value in terms:
                without[name] = " ".join(term for term in terms if term != value)
            elif isinstance(value, list) and set(value) <= set(now):
                without[name] = [each for each in now if each not in value]
            elif value == now:
                without |= asked.defaults(name)
        if part.view and _TABS[part.view] == asked.by != "story":
            without |= asked.defaults("by")
        if without and (link := view.link(**without, question=asked.question)) not in shown:
            shown.add(link)
            yield Chip(part, link)
