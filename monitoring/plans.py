"""What a monitor watches."""

from functools import lru_cache
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from corpus.errors import InputError
from engine.connection import Json
from phrases import say
from search.query.criteria import FILTERS, LABELS, Filters, Name, Search
from search.query.regions import region_clause
from search.query.syntax import MAX_KEYWORDS, loosely_quoted, parse
from search.query.word_lists import with_parts

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Words = Annotated[tuple[Word, ...], Field(max_length=MAX_KEYWORDS)]
AsGiven = Annotated[tuple[Name, ...], Field(max_length=200)]
"""Names in the order in which they were sent, where a search sorts them."""


class Plan(Filters):
    """What to watch: a query, lists of words (OR within a list, AND between lists), or both."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Word
    q: str = ""
    subjects: Words = ()
    regions: Words = ()
    events: Words = ()
    excluded: Words = ()
    source: AsGiven = ()
    category: AsGiven = ()
    author: AsGiven = ()

    def editable(self) -> Json:
        """In the order of its form, which has the filters last."""
        return self.model_dump(mode="json", exclude=set(FILTERS)) | self.model_dump(mode="json")

    @property
    def can_take_subject(self) -> bool:
        return bool(self.subjects) and not self.subject

    def query(self, names: tuple[str, ...] = ()) -> str:
        """Its words in the query language, after its subject's `names` if those are given."""
        parse(self.q)  # A fault is reported at its place in what the user typed.
        lists = (names, self.subjects, self.regions, self.events)
        parts = [_any_of(words) for words in lists if words]
        if self.excluded:
            parts.append(f"-{_any_of(self.excluded)}")
        if typed := self.q.strip():
            parts.insert(0, f"({typed})" if parts else typed)
        return " ".join(parts)

    def search(self, new_after: int = 0) -> Search:
        scope = self.dump_filters() | {label: with_parts(getattr(self, label)) for label in LABELS}
        return Search(q=self.query(), sort="newest", new_after=new_after, **scope)

    def check(self) -> None:
        """Raise unless the plan can be watched."""
        search = self.search()
        if not (search.q or search.scope()):
            raise InputError(say("monitor_error.empty"))
        parse(search.q)
        if self.region:
            region_clause(self.region)


@lru_cache(maxsize=4_096)  # A check asks for each plan's query several times.
def _any_of(words: tuple[str, ...]) -> str:
    alternatives = "|".join(map(loosely_quoted, words))
    return f"({alternatives})" if len(words) > 1 else alternatives
