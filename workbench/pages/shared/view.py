"""The state of the search page. All of it is in the address."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Literal

from fastapi import Cookie, Depends, Query, Request, Response
from pydantic import Field

from accounts.callers import LOCAL, Caller
from corpus.mentions import Role
from corpus.tone import TONES
from monitoring.documents.figures import days_within
from monitoring.monitors import Monitor, find_monitor
from search.analysis.topics import Order
from search.paging.ranking import Ranking
from search.paging.results import MAX_PAGE_SIZE, Answer, on_walk
from search.paging.suggesting import Suggestion
from search.query.criteria import FILTERS, Name, Search
from search.query.doubts import Doubt, doubts_about
from search.query.expressions import AnyOf
from search.query.synonyms.expansion import Expansion, without_synonyms
from search.query.syntax import parse, quoted
from search.query.tokens import NEAR
from search.service import Service
from workbench.dependencies import CurrentCaller, CurrentService
from workbench.pages.shared.addresses import address
from workbench.pages.shared.forms import WithPickers
from workbench.pages.shared.questions import Chip, chips_of
from workbench.pages.shared.rendering import set_cookie

_FILTERS = (
    *FILTERS,
    *("since", "until", "timed"),
    *("story_id", "topic", "flag", "assignee", "within", "matched_after"),
)
_TOPICS_LISTED = (30, 100, 300)
CORRECTED_COOKIE = "tingchao_corrected"
_A_DAY = 24 * 3600


class Asked(Search, WithPickers):
    monitor: str = Field(default="", pattern="^[0-9a-f]{0,32}$")
    size: int = Field(default=20, ge=1, le=MAX_PAGE_SIZE)
    cursor: str = ""
    by: Literal["story", "topic", "time", "review"] = "story"
    topics: int = Field(default=_TOPICS_LISTED[0], ge=1, le=_TOPICS_LISTED[-1])
    page: int = Field(default=1, ge=1, description="Only a label: the cursor says where it begins.")
    was_new_after: int = Field(
        default=0,
        ge=0,
        le=2**53,
        description="The way back to a monitor's new stories, since showing them moved its mark.",
    )
    question: Name = Field(default="", description="What was typed, if this search is its reading.")
    read: tuple[Name, ...] = Field(default=(), description="The parameters that it gave.")
    exact: bool = Field(default=False, description="`q` is not to be read as a question.")

    @classmethod
    def defaults(cls, *names: str) -> dict[str, object]:
        return cls().model_dump(include=set(names))


@dataclass(frozen=True)
class View:
    """Within a monitor, the address only narrows the plan, so no link can lead outside it."""

    service: Service
    asked: Asked
    caller: Caller = LOCAL
    corrected_in: int = 0
    """The turn of this browser's last correction."""

    def read(self, figures: Callable[[Ranking], Answer]) -> Answer:
        """A later page's figures pass over imports, as its results do, but follow corrections."""
        return on_walk(self.service, self.search, figures, self.asked.cursor, self.corrected_in)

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
        narrowed = {"q": _all_of(whole.q, search.q), "within": whole.as_within()}
        if search.new_after and not self.is_whole_monitor:
            narrowed["new_among"] = whole.model_dump_json(exclude_defaults=True)
        return search.model_copy(update=narrowed)

    @property
    def is_whole_monitor(self) -> bool:
        """Nothing narrows or reorders it. An address may repeat the plan's own filters."""
        if not self.monitor or self.asked.q.strip():
            return False
        whole = self.monitor.search(self.asked.new_after)
        stated = self.asked.model_dump(include=set(Search.model_fields), exclude_defaults=True)
        return self.asked.sort == whole.sort and stated.items() <= dict(whole).items()

    @property
    def monitors_subject(self) -> str:
        return self.monitor.plan.subject if self.monitor else ""

    @property
    def subject_id(self) -> str:
        """Known even where the query cannot be read."""
        return (
            (self.asked.subject or self.monitors_subject) if self.monitor else self.asked.subject_id
        )

    def state(self, **changes: object) -> dict[str, object]:
        """What differs from a fresh page. Any change starts again from the first result."""
        if changes.get("q", self.asked.q) != self.asked.q and "question" not in changes:
            changes = Asked.defaults("question", "read", "exact") | changes
        if changes.get("subject") == "" and not self.monitors_subject:
            changes |= {"role": (), "risk": ()}
            if self.asked.sort == "risk":
                changes["sort"] = "newest"
        if changes.keys() & {"since", "until"}:
            changes.setdefault("timed", False)  # It came with a click on one hour.
        if changes.get("story_id") == "" and self.asked.story_id:
            changes.setdefault("dedup", "story")  # One story's articles came unfolded.
        if "new_after" in changes:
            mark = self.asked.new_after or self.asked.was_new_after
            changes["was_new_after"] = 0 if changes["new_after"] else mark
        changed = self.asked.model_copy(update={"cursor": "", "page": 1} | changes)
        # A distance of 0 is a choice, and must not pass for an empty value.
        return {
            name: str(value) if isinstance(value, int) else value
            for name, value in changed
            if value != Asked.model_fields[name].default
        }

    def link(self, path: str = "/search", /, **changes: object) -> str:
        return address(path, **self.state(**changes))

    @cached_property
    def question_chips(self) -> list[Chip]:
        return list(chips_of(self)) if self.asked.question else []

    def question_shows(self, name: str, value: str) -> bool:
        return any(chip.shows(name, value) for chip in self.question_chips)

    @property
    def question_shows_period(self) -> bool:
        ends = {"since": self.asked.since, "until": self.asked.until}
        return all(self.question_shows(name, end) for name, end in ends.items() if end)

    @property
    def unasked(self) -> dict[str, object]:
        """The changes that take away what a question brought, so that the next starts afresh."""
        return Asked.defaults("question", "read", *{*self.asked.read} - {"q", "exact"})

    def with_word(self, *forms: str) -> str:
        """In any of its forms."""
        return self.link(q=_all_of(self.asked.q, "|".join(map(quoted, forms))))

    def days_link(self, first: date, last: date) -> str:
        """To the stories of those days."""
        days = days_within(self.asked, first, last, datetime.now(self.service.zone))
        return self.link("/search", by="story", **days)

    def new_link(self, seen: int) -> str:
        """To a monitor's new stories, and out of any tab that lists the old ones."""
        asked = self.asked
        if asked.new_after:
            return self.link()
        unflagged = asked.flag if asked.flag == ("none",) else ()
        return self.link(new_after=asked.was_new_after or seen, flag=unflagged, assignee="")

    def link_to(self, path: str, article_id: str, **others: object) -> str:
        """To an article or its story. What is marked here is marked there."""
        marked = {name: getattr(self.asked, name) for name in ("q", "monitor", "subject")}
        return address(path, id=article_id, **marked, **others)

    def folded_link(self, article_id: str) -> str:
        return address("/parts/folded", id=article_id, **self.state())

    def left_out_link(self, role: Role) -> str:
        """Just the mentions that this list lacks, which by default has the negative ones."""
        tones = self.asked.tone
        if role == "passing" and not any(each.role for each in self.search.layers()):
            tones = tuple(each for each in tones or TONES if each != "negative")
        return self.link(role=(role,), tone=tones, by="story")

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

    def offered(self, suggestions: list[Suggestion]) -> Iterator[Suggestion]:
        """With their queries as they would be typed here. None may reword a monitor's plan."""
        plan = self.monitor.plan.query() if self.monitor else ""
        before = plan and f"{_grouped(plan)} "
        for each in suggestions:
            if each.reason == "filter":
                yield each.model_copy(update={"q": self.asked.q})
            elif not plan or (each.q.startswith(before) and not _needs_brackets(each.q)):
                yield each.model_copy(update={"q": each.q.removeprefix(before)})

    def suggested_link(self, suggestion: Suggestion) -> str:
        return self.link(q=suggestion.q, **Asked.defaults(*suggestion.without))

    def verbatim_link(self, expansions: list[Expansion]) -> str:
        return self.link(q=without_synonyms(self.asked.q, expansions))

    @property
    def doubts(self) -> list[Doubt]:
        """About what was typed here, which a link can correct."""
        return doubts_about(self.asked.q)

    @property
    def doubts_about_plan(self) -> list[Doubt]:
        return doubts_about(self.monitor.plan.q) if self.monitor else []

    def unfiltered_link(self) -> str:
        return self.link(**Asked.defaults(*_FILTERS))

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
    return " ".join(map(_grouped, parts))


def _grouped(query: str) -> str:
    return f"({query})" if _needs_brackets(query) else query


def _needs_brackets(query: str) -> bool:
    # NEAR/5 at either end is a keyword, until another keyword stands beside it.
    ends = (query.split()[0], query.split()[-1])
    return isinstance(parse(query), AnyOf) or any(map(NEAR.search, ends))


async def _view_of(
    service: CurrentService,
    caller: CurrentCaller,
    asked: Annotated[Asked, Query()],
    corrected_in: Annotated[str, Cookie(alias=CORRECTED_COOKIE)] = "0",
) -> View:
    with suppress(ValueError):
        return View(service, asked, caller, int(corrected_in))
    return View(service, asked, caller)


def after_correction(request: Request, service: Service, response: Response) -> Response:
    """Tells this browser's other pages and tabs that their figures are outdated."""
    turn = service.snapshots.read_latest(lambda snapshot: snapshot.turn)
    set_cookie(request, response, CORRECTED_COOKIE, str(turn), _A_DAY)
    return response


CurrentView = Annotated[View, Depends(_view_of)]
