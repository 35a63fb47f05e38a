"""What analysts did with a monitor's stories, as it is stored.

Each act is a record of its own, so two people who work at once lose nothing. None is removed while
its monitor lasts, and only the holder of the write lease changes one.
"""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from engine.connection import Json
from engine.editing import Editable
from engine.records import Record

Flag = Literal["important", "handled", "irrelevant", "none"]

MAX_NAMED = 11


class Act(Editable):
    """What it leaves null, it did not change."""

    id: str = Field(default="", description="Names its note, to edit or delete that.")
    at: datetime
    by: str
    flag: Flag | None = None
    assignee: str | None = Field(default=None, description="Empty: to nobody.")
    note: str | None = None
    edited_at: datetime | None = Field(
        default=None, description="When its note was last edited, or was deleted."
    )

    def editable(self) -> Json:
        return {"note": self.note}


class StoredAct(Record):
    """A split can leave one act in two stories, and so in two records. Both ids begin with its."""

    KIND = "flags"

    monitor_id: str
    article_ids: tuple[str, ...]
    """It is about the story of the first of these that still exists."""
    act: Act
    replaces: tuple[str, ...] | None = None
    """The acts whose flags the story had when this one's was set. Format 2 did not say."""
    inherited_in: int | None = None
    """The turn in which it last passed from one article to another."""
    edited_in: int | None = None
    """The turn in which its note was last edited, or was deleted."""

    @model_validator(mode="after")
    def _name_the_act(self) -> Self:
        self.act = self.act.model_copy(update={"id": self.act.id or self.id})
        return self
