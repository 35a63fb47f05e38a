"""What a monitor watches."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from corpus.errors import InputError
from search.query.criteria import SCOPES, Name, Names, Search, Tones
from search.query.syntax import MAX_KEYWORDS, loosely_quoted, parse

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Words = Annotated[tuple[Word, ...], Field(max_length=MAX_KEYWORDS)]


class Plan(BaseModel):
    """What to watch: a query, lists of words (OR within a list, AND between lists), or both."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Word
    q: str = ""
    subjects: Words = ()
    regions: Words = ()
    events: Words = ()
    excluded: Words = ()
    source: tuple[Name, ...] = Field(default=(), max_length=200)
    category: tuple[Name, ...] = Field(default=(), max_length=200)
    author: tuple[Name, ...] = Field(default=(), max_length=200)
    tone: Tones = ()
    tag: Names = ()
    exclude_source: Names = ()
    exclude_author: Names = ()
    exclude_category: Names = ()
    exclude_tag: Names = ()

    def query(self) -> str:
        """The whole plan in the query language."""
        parse(self.q)  # A fault is reported at its place in what the user typed.
        lists = (self.subjects, self.regions, self.events)
        parts = [_any_of(words) for words in lists if words]
        if self.excluded:
            parts.append(f"-{_any_of(self.excluded)}")
        if typed := self.q.strip():
            parts.insert(0, f"({typed})" if parts else typed)
        return " ".join(parts)

    def search(self, new_after: int = 0) -> Search:
        scope = self.model_dump(include=set(SCOPES))
        return Search(q=self.query(), sort="newest", new_after=new_after, **scope)

    def check(self) -> None:
        """Raise unless the plan can be watched."""
        if not ((query := self.query()) or self.search().scope()):
            raise InputError(
                "A monitor needs a query, a list of words, a source, author, category or tone."
            )
        parse(query)


def _any_of(words: tuple[str, ...]) -> str:
    alternatives = "|".join(map(loosely_quoted, words))
    return f"({alternatives})" if len(words) > 1 else alternatives
