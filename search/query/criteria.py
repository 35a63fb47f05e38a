"""A search as the user states it: what to find, in which order, and what to fold."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, get_args, get_origin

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
from corpus.mentions import Risk, Role
from corpus.outlets.directory import Platform, Tier, Trait, value_named
from corpus.tone import Tone
from corpus.tone.labels import tone_named
from phrases import say

Label = Literal["source", "author", "category", "tag"]
LABELS: tuple[Label, ...] = get_args(Label)
MAX_DISTANCE = 9
ORDERING = frozenset({"sort", "dedup", "max_distance"})
"""What a search says that does not change which articles match."""
HEAT_SORTS = ("copies", "engagement")

Sort = Literal["relevance", "newest", "oldest", "copies", "engagement", "risk"]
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


def _chosen(words: object) -> object:
    """Without a form's empty fields."""
    if isinstance(words, str):
        words = [words]
    return sorted({*filter(None, map(str, words))}) if isinstance(words, list | tuple) else words


def _named_values(trait: Trait, words: object) -> object:
    if not isinstance(listed := [words] if isinstance(words, str) else words, list | tuple):
        return words
    return sorted({value_named(trait, str(word)) for word in listed if word})


def _without_blanks(names: tuple[str, ...]) -> tuple[str, ...]:
    # A form sends its empty fields too.
    return tuple(sorted({name for name in names if name}))


Tones = Annotated[tuple[Tone, ...], BeforeValidator(_named_tones)]
Roles = Annotated[tuple[Role, ...], BeforeValidator(_chosen)]
Risks = Annotated[tuple[Risk, ...], BeforeValidator(_chosen)]
Tiers = Annotated[tuple[Tier, ...], BeforeValidator(lambda words: _named_values("tier", words))]
Platforms = Annotated[
    tuple[Platform, ...], BeforeValidator(lambda words: _named_values("platform", words))
]
Names = Annotated[tuple[Name, ...], Field(max_length=200), AfterValidator(_without_blanks)]


class Filters(BaseModel):
    """What a search and a monitor's plan are narrowed by. Each is a tuple of texts, or one text.

    The API's parameters, the commands' options and the pages' controls are made from these fields.
    """

    model_config = ConfigDict(frozen=True)

    source: Names = Field(default=(), description="Only these sources.")
    author: Names = Field(default=(), description="Only these authors.")
    category: Names = Field(default=(), description="Only these categories.")
    tag: Names = Field(default=(), description="Only articles with any of these tags.")
    exclude_source: Names = Field(default=(), description="None of these sources.")
    exclude_author: Names = Field(default=(), description="None of these authors.")
    exclude_category: Names = Field(default=(), description="None of these categories.")
    exclude_tag: Names = Field(default=(), description="None of these tags.")
    tone: Tones = Field(default=(), description="Only these tones; toward the subject, if any.")
    subject: Name = Field(default="", description="A subject's id: only articles that mention it.")
    role: Roles = Field(
        default=(), description="The subject's role. Without it: main, section, or negative."
    )
    risk: Risks = Field(default=(), description="Only these kinds of risk to the subject.")
    tier: Tiers = Field(default=(), description="Only outlets of these tiers.")
    platform: Platforms = Field(default=(), description="Only outlets on these platforms.")
    region: Names = Field(
        default=(), description="Only articles that name these regions, or a place in one."
    )

    def scope(self) -> dict[str, tuple[str, ...]]:
        """The filters that are in use, each with its values."""
        used = {name: values for name in FILTERS if (values := getattr(self, name))}
        return {name: (each,) if isinstance(each, str) else each for name, each in used.items()}

    def dump_filters(self) -> dict[str, Any]:
        """As fields, for another model that has them."""
        return self.model_dump(include=set(self.scope()))


FILTERS = Filters.model_fields
CHOICES: dict[str, tuple[str, ...]] = {
    name: get_args(value)
    for name, field in FILTERS.items()
    for value in get_args(field.annotation)
    if get_origin(value) is Literal
}
"""The filters whose values are a fixed list, and those values."""


class Search(Filters):
    q: str = Field(default="", description="The query. An empty one matches every article.")
    since: Name = Field(default="", description=f"Published at or after {_TIME_FORMS}.")
    until: Name = Field(default="", description="Likewise; a date includes its whole day.")
    timed: bool = Field(default=False, description="Only articles that have a time of day.")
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
        description="`copies`, `engagement` and `risk` rank by all of a result's matching copies.",
    )
    dedup: Dedup = Field(default="story", description="What to fold into one result.")
    max_distance: int = Field(
        default=MAX_DISTANCE, ge=0, le=MAX_DISTANCE, description="For `dedup=simhash`, in bits."
    )
    topic: str = Field(
        default="", max_length=30_000, description="A topic's `id`: only that topic's stories."
    )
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
    within: str = Field(
        default="",
        description="Filters by name or by tone, as JSON, that apply too: a monitor's own.",
    )
    matched_after: int = Field(
        default=0,
        ge=0,
        le=2**53,
        description="Only articles that first matched after this mark, such as a briefing's.",
    )

    @field_validator("q")
    @classmethod
    def _whole_characters(cls, q: str) -> str:
        q.encode()  # Raises on a lone surrogate, which matching would pass over in silence.
        return q

    @field_validator("within")
    @classmethod
    def _only_filters(cls, within: str) -> str:
        if not within:
            return ""
        with suppress(ValueError, RecursionError):
            if isinstance(stated := json.loads(within), dict) and stated.keys() <= FILTERS.keys():
                return Search.model_validate(stated).as_within()
        raise ValueError(say("search_error.within"))

    def as_within(self) -> str:
        """Its filters, for another search to stay within."""
        return self.model_dump_json(include=set(scope)) if (scope := self.scope()) else ""

    def filters(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """Those of `within` and its own. A hit passes each, even where two are on one field."""
        return tuple(dict.fromkeys(item for each in self.layers() for item in each.scope().items()))

    def layers(self) -> list[Filters]:
        """The filters of `within`, if any, and then its own."""
        return [Filters.model_validate_json(self.within), self] if self.within else [self]

    @property
    def subject_id(self) -> str:
        """Of the subject whose mentions its hits show: its own, or else that of `within`."""
        return self.subject or self.layers()[0].subject

    def period(self, now: datetime) -> tuple[datetime | None, datetime | None]:
        """The first and last moment that count. Times with no zone are in the zone of `now`."""
        first = _moment("since", self.since, now, time.min)
        last = _moment("until", self.until, now, time(23, 59, 59, 999_000))
        if first and last and first > last:
            raise InputError(
                say("search_error.reversed_period", since=self.since, until=self.until)
            )
        return first, last


def distance_for(similarity: float) -> int:
    """The most bits in which two simhashes with this share of equal bits may differ."""
    lowest = 1 - (MAX_DISTANCE + 1) / 64
    if not lowest < similarity <= 1:
        raise InputError(say("search_error.similarity"))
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
        raise InputError(
            say("search_error.time", name=name, forms=_TIME_FORMS, text=text)
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
