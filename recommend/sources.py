"""What the strategies draw on. The service answers from the engine, and a replay from memory.

Times are milliseconds since 1970.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from corpus.article import key_of
from corpus.document import UNDATED
from recommend.settings import Pace
from recommend.trails import Act, Trail
from recommend.trending import Readers

PROFILE_FIELDS = ("keywords", "category", "source", "tags")
CARD_FIELDS = ("id", "story", "title", "newest", *PROFILE_FIELDS)
NEVER = range(0)

ReasonKind = Literal[
    "keywords", "wording", "also_read", "interests", "similar_readers", "trending", "newest"
]


@dataclass(frozen=True, slots=True)
class Card:
    """As much of an article as ranking needs."""

    id: str
    story: int
    keywords: Mapping[str, float] = field(default_factory=dict)
    profile: tuple[frozenset[str], ...] = (frozenset(),) * len(PROFILE_FIELDS)
    pasted_text: str = ""
    title: str = ""
    outlet: str = ""
    published: int | None = None

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Card":
        values = [document.get(name) or () for name in PROFILE_FIELDS]
        profile = tuple(frozenset([each] if isinstance(each, str) else each) for each in values)
        return cls(
            document["id"],
            document["story"],
            document.get("keywords", {}),
            profile,
            title=document["title"],
            outlet=document.get("source") or "",
            published=None if document["newest"] == UNDATED else -document["newest"],
        )

    @classmethod
    def blank(cls, article_id: str) -> "Card":
        """For an id that has events but no article."""
        return cls(article_id, key_of(article_id))


class Candidate(NamedTuple):
    article_id: str
    story: int
    score: float
    reason: ReasonKind


@dataclass(frozen=True)
class Neighbours:
    """A story's neighbours by article id, and how much reading stands behind them."""

    scores: Mapping[str, float] = field(default_factory=dict)
    support: float = 0.0
    shared_readers: Mapping[str, int] = field(default_factory=dict)
    """At least this many read both the story and that neighbour."""
    audiences: Mapping[str, int] = field(default_factory=dict)
    """At least this many read that neighbour."""


@dataclass(frozen=True)
class Build:
    """What the last build covered: its "now", and events up to this arrival."""

    now: int = 0
    arrival: int = 0
    pace: Pace | None = None
    readers: int = 0
    """The site's different readers in the month before."""


class Catalogue(Protocol):
    """The articles. Each search gives one article a story, and leaves out the `hidden` stories."""

    def cards(self, ids: Collection[str]) -> dict[str, Card]: ...

    def stories(self, ids: Collection[str]) -> dict[str, int]:
        """The story of each id that has an article."""

    def worded_like(self, source: Card, hidden: Collection[int], size: int) -> list[Candidate]: ...

    def weighing(self, words: Collection[str], hidden: Collection[int], size: int) -> list[Card]:
        """The articles in which these keywords weigh most."""

    def covering(
        self, points: Mapping[str, int], hidden: Collection[int], size: int, doubled: range = NEVER
    ) -> list[tuple[Card, float]]:
        """The articles whose keywords collect most points; among equals, the newest.

        Points count twice for one that was published in the `doubled` time.
        """

    def newest(self, hidden: Collection[int], size: int) -> list[Candidate]: ...


class History(Protocol):
    """The events, and what the last build made of them."""

    @property
    def now(self) -> int:
        """The newest event's time."""

    @property
    def build(self) -> Build: ...

    def stories_read(self, user_id: str) -> set[int]: ...

    def latest_acts(self, user_id: str, size: int) -> Sequence[Act]:
        """Newest first."""

    def built_neighbours(self, source: Card) -> Sequence[Neighbours]:
        """More than one if stories were merged since the build."""

    def trails(self, source: Card, since: int) -> Sequence[Trail]:
        """What the latest readers of the source's story did since then."""

    def audiences(self, ids: Collection[str]) -> dict[str, int]:
        """The number of readers of each article."""

    def recent_readers(self) -> Readers: ...

    def heat(self) -> Mapping[str, float]:
        """The hottest articles, each with its decayed number of readers."""
