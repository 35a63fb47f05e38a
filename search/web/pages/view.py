"""The state of the search page. All of it is in the address."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from fastapi import Depends, Query
from pydantic import Field

from search.access.callers import LOCAL, Caller
from search.analysis.topics import Order
from search.monitors.saved import Monitor, find_monitor
from search.paging.results import MAX_PAGE_SIZE
from search.paging.suggesting import Suggestion
from search.query.criteria import SCOPES, Search
from search.query.doubts import Doubt, doubts_about
from search.query.expressions import AnyOf
from search.query.synonyms.expansion import Expansion, without_synonyms
from search.query.syntax import parse, quoted
from search.query.tokens import NEAR
from search.service import Service
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import address

_FILTERS = (*SCOPES, "since", "until", "story_id", "topic", "flag", "assignee")
_NO_MONITOR: dict[str, Any] = {"monitor": "", "flag": (), "assignee": ""}
_TOPICS_LISTED = (30, 100, 300)


class Asked(Search):
    monitor: str = Field(default="", pattern="^[0-9a-f]{0,32}$")
    size: int = Field(default=20, ge=1, le=MAX_PAGE_SIZE)
    cursor: str = ""
    by: Literal["story", "topic", "time"] = "story"
    topics: int = Field(default=_TOPICS_LISTED[0], ge=1, le=_TOPICS_LISTED[-1])
    page: int = Field(default=1, ge=1, description="Only a label: the cursor says where it begins.")


@dataclass(frozen=True)
class View:
    """Within a monitor, `q` narrows its plan, whose hundreds of words stay out of every link."""

    service: Service
    asked: Asked
    caller: Caller = LOCAL

    @cached_property
    def monitor(self) -> Monitor | None:
        asked = self.asked.monitor
        return find_monitor(self.service, asked, self.caller) if asked else None

    @cached_property
    def search(self) -> Search:
        stated = self.asked.model_dump(include=set(Search.model_fields))
        search = Search(**stated | {"flags_of": self.asked.monitor})
        if not self.monitor:
            return search
        parse(search.q)  # A fault is reported at its place in what the user typed.
        whole = self.monitor.search(search.new_after)
        search = search.model_copy(update={"q": _all_of(whole.q, search.q)})
        if search == whole or not search.new_after:
            return search
        return search.model_copy(update={"new_among": whole.model_dump_json(exclude_defaults=True)})

    def state(self, **changes: object) -> dict[str, object]:
        """What differs from a fresh page. Any change starts again from the first result."""
        changed = self.asked.model_copy(update={"cursor": "", "page": 1} | changes)
        # A distance of 0 is a choice, and must not pass for an empty value.
        return {
            name: str(value) if isinstance(value, int) else value
            for name, value in changed
            if value != Asked.model_fields[name].default
        }

    def link(self, path: str = "/search", **changes: object) -> str:
        return address(path, **self.state(**changes))

    def with_word(self, word: str) -> str:
        return self.link(q=_all_of(self.asked.q, quoted(word)))

    def folded_link(self, article_id: str) -> str:
        return address("/parts/folded", id=article_id, **self.state())

    def export_link(self, file_format: str, dedup: str, language: str) -> str:
        """Of the stories or of the topics, whichever are shown."""
        return self.link(f"/search/export/{language}/{file_format}", dedup=dedup)

    def page_link(self, cursor: str | None, by: int) -> str | None:
        """The way back to the first page has no cursor, so that it shows what has come in since."""
        if not cursor:
            return None
        number = self.page and self.page + by
        return self.link() if number == 1 else self.link(cursor=cursor, page=number or 1)

    @property
    def page(self) -> int | None:
        """Unknown where an address has a cursor and no number."""
        if not self.asked.cursor:
            return 1
        return self.asked.page if self.asked.page > 1 else None

    def pages_of(self, results: int) -> int:
        return max(-(-results // self.asked.size), self.page or 1)

    def topic_link(self, topic_id: str) -> str:
        return self.link(topic=topic_id, by="story", topics=Asked().topics)

    def suggested_link(self, suggestion: Suggestion) -> str:
        """A reworded query includes the monitor's, so it leaves the monitor."""
        query = {} if suggestion.reason == "filter" else {"q": suggestion.q, **_NO_MONITOR}
        return self.link(**query, **Asked().model_dump(include=set(suggestion.without)))

    def verbatim_link(self, expansions: list[Expansion]) -> str:
        return self.link(q=without_synonyms(self.asked.q, expansions))

    @property
    def doubts(self) -> list[Doubt]:
        return doubts_about(self.search.q)

    def unfiltered_link(self) -> str:
        return self.link(**Asked().model_dump(include=set(_FILTERS)))

    @property
    def topic_order(self) -> Order:
        return "time" if self.asked.by == "time" else "size"

    @property
    def more_topics(self) -> int | None:
        return next((more for more in _TOPICS_LISTED if more > self.asked.topics), None)

    @property
    def is_filtered(self) -> bool:
        return any(getattr(self.asked, name) for name in _FILTERS)


def _all_of(*queries: str) -> str:
    parts = [query.strip() for query in queries if query.strip()]
    if len(parts) == 1:
        return parts[0]
    return " ".join(f"({part})" if _needs_brackets(part) else part for part in parts)


def _needs_brackets(query: str) -> bool:
    # NEAR/5 at either end is a keyword, until another keyword stands beside it.
    ends = (query.split()[0], query.split()[-1])
    return isinstance(parse(query), AnyOf) or any(map(NEAR.search, ends))


async def _view_of(
    service: CurrentService, caller: CurrentCaller, asked: Annotated[Asked, Query()]
) -> View:
    return View(service, asked, caller)


CurrentView = Annotated[View, Depends(_view_of)]
