"""A search as the user states it: what to find, in which order, and what to fold."""

import re
from datetime import date, datetime, time, timedelta
from typing import Annotated, Literal, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
)

from corpus.errors import InputError
from corpus.tone import Tone
from corpus.tone.labels import tone_named

Label = Literal["source", "author", "category", "tag"]
LABELS: tuple[Label, ...] = get_args(Label)
NAME_FILTERS = (*LABELS, *(f"exclude_{label}" for label in LABELS))
SCOPES = (*NAME_FILTERS, "tone")
MAX_DISTANCE = 9
HEAT_SORTS = ("copies", "engagement")

Sort = Literal["relevance", "newest", "oldest", "copies", "engagement"]
Dedup = Literal["story", "simhash", "exact", "off"]
Flag = Literal["important", "handled", "irrelevant", "none"]
Name = Annotated[str, StringConstraints(max_length=1_000)]

_TIME_FORMS = "a date (2025-03-01), an ISO 8601 time, or an age such as 24h or 7d"
_AGE = re.compile(r"([0-9]{1,5})([hd])")


def _named_tones(words: object) -> object:
    """In either language, and without a form's empty fields. Other words are left to be refused."""
    if isinstance(words, str):
        words = [words]
    if not isinstance(words, list | tuple):
        return words
    return sorted({tone_named(word) or word for word in map(str, words) if word})


def _without_blanks(names: tuple[str, ...]) -> tuple[str, ...]:
    # A form sends its empty fields too.
    return tuple(sorted({name for name in names if name}))


Tones = Annotated[tuple[Tone, ...], BeforeValidator(_named_tones)]
Names = Annotated[tuple[Name, ...], Field(max_length=200), AfterValidator(_without_blanks)]


class Search(BaseModel):
    model_config = ConfigDict(frozen=True)

    q: str = Field(default="", description="The query. An empty one matches every article.")
    source: Names = Field(default=(), description="Any of these.")
    category: Names = Field(default=(), description="Any of these.")
    since: Name = Field(default="", description=f"Published at or after {_TIME_FORMS}.")
    until: Name = Field(default="", description="Likewise; a date includes its whole day.")
    story_id: str = Field(
        default="", pattern="^([0-7][0-9a-f]{15})?$", description="Only this story's articles."
    )
    new_after: int = Field(
        default=0,
        ge=0,
        le=2**53,
        description="Only stories with no match up to this mark, such as a monitor's `seen`.",
    )
    sort: Sort = Field(
        default="relevance",
        description="`copies` and `engagement` rank by sums over a result's matching copies.",
    )
    dedup: Dedup = Field(default="story", description="What to fold into one result.")
    max_distance: int = Field(
        default=MAX_DISTANCE, ge=0, le=MAX_DISTANCE, description="For `dedup=simhash`, in bits."
    )
    author: Names = Field(default=(), description="Any of these.")
    tone: Tones = Field(default=(), description="Any of these.")
    topic: str = Field(
        default="", max_length=30_000, description="A topic's `id`: only that topic's stories."
    )
    tag: Names = Field(default=(), description="Any of these.")
    exclude_source: Names = Field(default=(), description="None of these.")
    exclude_author: Names = Field(default=(), description="None of these.")
    exclude_category: Names = Field(default=(), description="None of these.")
    exclude_tag: Names = Field(default=(), description="None of these.")
    flags_of: str = Field(
        default="",
        pattern="^[0-9a-f]{0,32}$",
        description="A monitor's id. Hits get its `triage`, and its irrelevant ones are left out.",
    )
    flag: tuple[Flag, ...] = Field(default=(), max_length=4, description="Any of these, there.")
    assignee: Name = Field(default="", description="Only stories that are assigned to them, there.")
    new_among: str = Field(
        default="",
        max_length=30_000,
        description="A wider search, as JSON, to which `new_after` applies too.",
    )

    @field_validator("q")
    @classmethod
    def _whole_characters(cls, q: str) -> str:
        q.encode()  # Raises on a lone surrogate, which matching would pass over in silence.
        return q

    def scope(self) -> dict[str, tuple[str, ...]]:
        """The filters by name and by tone that are in use."""
        return {field: names for field in SCOPES if (names := getattr(self, field))}

    def period(self, now: datetime) -> tuple[datetime | None, datetime | None]:
        """The first and last moment that count. Times with no zone are in the zone of `now`."""
        first = _moment("since", self.since, now, time.min)
        last = _moment("until", self.until, now, time(23, 59, 59, 999_000))
        if first and last and first > last:
            raise InputError(f"since ({self.since}) is later than until ({self.until}).")
        return first, last


def distance_for(similarity: float) -> int:
    """The most bits in which two simhashes with this share of equal bits may differ."""
    lowest = 1 - (MAX_DISTANCE + 1) / 64
    if not lowest < similarity <= 1:
        raise InputError("The similarity must be between 0.85 and 1.")
    return int(64 * (1 - similarity))


def _moment(name: str, text: str, now: datetime, time_of_day: time) -> datetime | None:
    if not (text := text.strip()):
        return None
    if age := _AGE.fullmatch(text):
        return now - timedelta(hours=int(age[1]) * (24 if age[2] == "d" else 1))
    try:
        if len(text) <= len("2025-03-01"):
            return datetime.combine(date.fromisoformat(text), time_of_day, now.tzinfo)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"{name} must be {_TIME_FORMS}, not {text!r}.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
