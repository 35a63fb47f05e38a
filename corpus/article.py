"""The article, its limits and its identity."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Self

import orjson
import xxhash
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from corpus.text.cleaning import cleaned
from phrases import say

MAX_CONTENT_CHARS = 2_000_000
MAX_TITLE_CHARS = 10_000
MAX_ID_BYTES = 512
MAX_EXTRA_CHARS = 1_000_000
_HEADLINE_CHARS = 60


def _cleaned_unless_emptied(text: str) -> str:
    """An earlier release may have stored an article with no other text, which must still open."""
    clean = cleaned(text)
    return clean if clean.strip() else text


_CLEAN = AfterValidator(_cleaned_unless_emptied)
ColumnName = Annotated[str, StringConstraints(max_length=1_000)]
Label = Annotated[str, StringConstraints(max_length=1_000), _CLEAN]
Cell = Annotated[str, StringConstraints(max_length=MAX_EXTRA_CHARS), _CLEAN]


class Article(BaseModel):
    """One published item. A title or a body is enough."""

    # Text is cleaned here, since every way in ends here, and so does reading a stored article.

    model_config = ConfigDict(frozen=True)

    id: Annotated[str, StringConstraints(max_length=MAX_ID_BYTES)] = Field(
        default="", description="Derived from the other fields when empty."
    )
    title: Annotated[str, StringConstraints(max_length=MAX_TITLE_CHARS), _CLEAN] = ""
    content: Annotated[str, StringConstraints(max_length=MAX_CONTENT_CHARS), _CLEAN] = ""
    source: Label | None = None
    author: Label | None = None
    url: Annotated[str, StringConstraints(max_length=8_000), _CLEAN] | None = None
    published_at: AwareDatetime | None = None
    category: Label | None = None
    tags: tuple[Label, ...] = Field(default=(), max_length=500)
    extra: dict[ColumnName, Cell] = Field(default={}, description="The other columns, as text.")
    date_only: bool = Field(
        default=False, description="Only the date is known, and `published_at` is its midnight."
    )

    @field_validator("published_at")
    @classmethod
    def _within_the_calendar(cls, moment: datetime | None) -> datetime | None:
        # The margin keeps every time-zone conversion inside Python's calendar.
        if moment and not 1000 <= moment.year <= 9000:
            raise ValueError(say("article_error.year_out_of_range", year=moment.year))
        return moment

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.title.strip() or self.content.strip()):
            raise ValueError(say("article_error.no_text"))
        if len(self.id.encode()) > MAX_ID_BYTES:
            raise ValueError(say("article_error.long_id", limit=MAX_ID_BYTES))
        if sum(len(name) + len(cell) for name, cell in self.extra.items()) > MAX_EXTRA_CHARS:
            raise ValueError(say("article_error.long_extra", limit=MAX_EXTRA_CHARS))
        if not self.id:
            object.__setattr__(self, "id", self.derived_id())
        return self

    def derived_id(self) -> str:
        # Source, author, URL and time take part so that verbatim reprints stay separate articles.
        moment = self.in_zone(UTC).published_at
        return hashed_id(self.title, self.content, self.source, self.author, self.url, moment)

    @property
    def headline(self) -> str:
        return headline_of(self.title, self.content)

    def in_zone(self, zone: tzinfo) -> Self:
        """The same article, with its time as a clock in that zone shows it."""
        if self.published_at is None:
            return self
        return self.model_copy(update={"published_at": self.published_at.astimezone(zone)})


def headline_of(title: str, content: str) -> str:
    """A post has no title, so its opening stands in."""
    opening = content.strip()
    return title.strip() or opening[:_HEADLINE_CHARS] + "…" * (len(opening) > _HEADLINE_CHARS)


def hashed_id(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(parts))[:24]


def key_of(text: str) -> int:
    """A 63-bit stand-in for an id or a body: engines sort and count numbers fastest."""
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1
