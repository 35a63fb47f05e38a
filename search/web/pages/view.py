"""The state of the search page. All of it is in the address."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Query
from pydantic import Field

from search.access.callers import LOCAL, Caller
from search.monitors.saved import Monitor, find_monitor
from search.paging.results import MAX_PAGE_SIZE
from search.query.criteria import Search
from search.query.syntax import AnyOf, parse, quoted
from search.service import Service
from search.web.dependencies import CurrentCaller, CurrentService
from search.web.pages.addresses import address


class Asked(Search):
    monitor: str = Field(default="", pattern="^[0-9a-f]{0,32}$")
    size: int = Field(default=20, ge=1, le=MAX_PAGE_SIZE)
    cursor: str = ""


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
        query = self.asked.q
        if self.monitor:
            parse(query)  # A fault is reported at its place in what the user typed.
            query = _all_of(self.monitor.plan.query(), query)
        return Search(**self.asked.model_dump(include=set(Search.model_fields)) | {"q": query})

    def state(self, **changes: object) -> dict[str, object]:
        """What differs from a fresh page. Any change starts again from the first result."""
        changed = self.asked.model_copy(update={"cursor": ""} | changes)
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
        state = self.state(q=self.search.q, dedup=dedup, monitor="", size=Asked().size)
        return address("/api/search/export", **state, format=file_format, headers=language)

    @property
    def is_filtered(self) -> bool:
        asked = self.asked
        return bool(asked.source or asked.category or asked.since or asked.until or asked.story_id)


def _all_of(*queries: str) -> str:
    parts = [query.strip() for query in queries if query.strip()]
    if len(parts) == 1:
        return parts[0]
    return " ".join(f"({part})" if isinstance(parse(part), AnyOf) else part for part in parts)


async def _view_of(
    service: CurrentService, caller: CurrentCaller, asked: Annotated[Asked, Query()]
) -> View:
    return View(service, asked, caller)


CurrentView = Annotated[View, Depends(_view_of)]
