"""What a briefing says, in no language yet, and what an analyst may change in it."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from corpus.errors import InputError
from corpus.tone import Tone
from indexer.stories.flags import Act, Flag
from indexer.subjects.verdicts import MentionView
from monitoring.briefings.periods import BriefingPeriod
from monitoring.documents.figures import Counted, Trend
from monitoring.documents.letterhead import Issue
from phrases import say
from search.paging.coverage import Pending, Unlisted

MAX_SUMMARY_CHARS = 10_000
LISTS = ("topics", "negative", "flagged", "late", "sources", "authors")


class Totals(Counted):
    period: BriefingPeriod
    stories: int = Field(ge=0)
    exact: bool = Field(description="If false, `stories` is an estimate.")
    tones: dict[Tone, Counted] = Field(description="Those that the monitor watches.")


class Cited(BaseModel):
    id: str
    headline: str
    opening: str = Field(
        description="Or the sentence about the subject. Empty if it is the headline."
    )
    publisher: str | None
    published_at: datetime
    date_only: bool
    link: str = Field(description="Its story's page.")
    url: str | None


class Item(Counted):
    key: str = Field(description="Names it in `drop` and `first`.")


class PublisherItem(Item):
    name: str
    negative: Counted | None


class StoryItem(Item):
    lead: Cited = Field(description="Its earliest article among those that are counted.")
    earliest: Cited = Field(description="Of the lead's story, even if before the period.")
    earliest_is_certain: bool
    mention: MentionView | None = Field(
        default=None, description="Of a story that hurts the subject. Its worst copy then leads."
    )


class TopicItem(StoryItem):
    stories: int
    sources: int
    negative: Counted | None


class FlaggedItem(StoryItem):
    flag: Flag
    assignee: str
    notes: list[Act]


class StoryTotal(Counted):
    stories: int


class Briefing(Totals):
    monitor_id: str
    title: str
    summary: str = Field(default="", description="The analyst's own words.")
    issue: str = Field(default="", description="Its issue number, if any.")
    made_at: datetime
    before: Totals
    trend: Trend
    topics: list[TopicItem]
    covers_all: bool = Field(description="If false, topics are of the most copied stories only.")
    negative: list[StoryItem]
    flags: dict[Flag, StoryTotal]
    flagged: list[FlaggedItem]
    sources: list[PublisherItem]
    authors: list[PublisherItem]
    mark: int | None = Field(default=None, description="It counts what had matched by this mark.")
    late_total: StoryTotal | None = Field(
        default=None, description="Published earlier, and in none of the schedule's briefings."
    )
    late: list[StoryItem] = Field(default=[])
    subject_name: str = Field(default="", description="Tones are toward this subject, if any.")
    pending: Pending = None
    left_out: Unlisted = None

    @model_validator(mode="after")
    def _same_tones(self) -> Self:
        others = [self.before.tones, *(step.tones for step in self.trend.steps)]
        if any(each.keys() != self.tones.keys() for each in others):
            raise ValueError(say("briefing_error.damaged"))
        return self

    def items(self, name: str) -> list[Item]:
        """One of the `LISTS`."""
        return list(getattr(self, name))


class Edits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = Field(
        default="", description="In place of the monitor's name."
    )
    summary: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=MAX_SUMMARY_CHARS)
    ] = ""
    issue: Issue | None = Field(default=None, description="Its issue number.")
    drop: list[str] = Field(default=[], max_length=200, description="Keys of items to leave out.")
    first: list[str] = Field(
        default=[], max_length=200, description="Keys of items that head their lists, in order."
    )


def edited(briefing: Briefing, edits: Edits) -> Briefing:
    """The totals stay: they are the search's, whatever is listed."""
    keys = {item.key for name in LISTS for item in briefing.items(name)}
    if unknown := [key for key in (*edits.drop, *edits.first) if key not in keys]:
        raise InputError(say("briefing_error.no_item", id=unknown[0][:100]))
    places = {key: place for place, key in enumerate(edits.first)}
    lists = {
        name: sorted(
            (item for item in briefing.items(name) if item.key not in edits.drop),
            key=lambda item: places.get(item.key, len(edits.first)),
        )
        for name in LISTS
    }
    words = {"title": edits.title or briefing.title, "summary": edits.summary or briefing.summary}
    issue = edits.model_dump(include={"issue"}, exclude_none=True)
    return briefing.model_copy(update=lists | words | issue)
