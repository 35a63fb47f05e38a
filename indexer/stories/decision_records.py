"""A split or a merge as it is stored. It names articles, so it outlasts imports and rebuilds."""

from pydantic import BaseModel

from corpus.reprints.decisions import Kind, Layer
from corpus.reprints.grouping import MAX_WITNESSES
from engine.records import Record


class Unfinished(BaseModel):
    """Stories of one index in which some copies may still have to move."""

    index: str
    stories: list[int]


class Decision(Record):
    KIND = "decisions"

    kind: Kind
    articles: list[str]
    """Those that moved, and then some that stayed."""
    turn: int | None = None
    """None in format 1, whose decisions keep their meaning: see `grouping.Decisions`."""
    moved: int = 0
    """How many of `articles` moved."""
    sizes: tuple[int, int] | None = None
    """All the articles that moved, and all that stayed, when it was made."""
    undone: bool = False
    unfinished: Unfinished | None = None

    @property
    def layer(self) -> Layer:
        moved, stayed = self.articles[: self.moved], self.articles[self.moved :]
        return Layer(self.kind, self.turn or 0, tuple(moved), tuple(stayed))

    @property
    def witnesses(self) -> list[str]:
        """Enough of its articles that a write to any of its stories comes upon it."""
        return self.articles[: self.moved + MAX_WITNESSES] if self.turn else self.articles
