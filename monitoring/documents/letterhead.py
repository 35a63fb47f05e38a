"""What a team sets once for all of its documents: its name, mastheads, numbers and Word file."""

import base64
from typing import Annotated, BinaryIO, Literal

from pydantic import BaseModel, Field, StringConstraints

from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable
from engine.records import Records
from engine.store import Store
from monitoring.documents.blocks import printable

Series = Literal["report", "briefing"]
Issue = Annotated[str, StringConstraints(strip_whitespace=True, max_length=60)]
"""A document's number: `12`, or whole as the team writes it, such as `〔2025〕12号`."""

MAX_ISSUE = 999_999

_ID = "team"
_Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=60)]
_Names = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1_000)]
_Number = Annotated[int, Field(ge=0, le=MAX_ISSUE)]


class Imprint(BaseModel):
    """What is empty is not printed."""

    issuer: _Name = Field(default="", description="The team or office that issues the documents.")
    report_masthead: _Name = Field(default="", description="In place of 舆情专报.")
    briefing_masthead: _Name = Field(default="", description="In place of 舆情简报.")
    next_report: _Number = Field(default=0, description="The next draft's issue number. 0: none.")
    next_briefing: _Number = Field(default=0, description="Likewise for scheduled briefings.")
    recipients: _Names = Field(default="", description="报送, printed at the end.")
    copied_to: _Names = Field(default="", description="抄送, likewise.")


class WordTemplate(BaseModel):
    name: str
    content: str
    """In Base64."""


class Letterhead(Imprint, Editable):
    KIND = "letterhead"

    id: str = _ID
    template: WordTemplate | None = None

    def editable(self) -> Json:
        return self.model_dump(include=set(Imprint.model_fields))

    @property
    def word_file(self) -> bytes | None:
        return base64.b64decode(self.template.content) if self.template else None


def letterhead_of(store: Store) -> Letterhead:
    return Records(store, Letterhead).get(_ID) or Letterhead()


def set_imprint(store: Store, imprint: Imprint, as_read: AsRead = UNREAD) -> Letterhead:
    """The fields that were not given stay."""
    return _change(store, as_read, **imprint.model_dump(exclude_unset=True))


def set_template(store: Store, name: str, file: BinaryIO) -> Letterhead:
    from monitoring.documents.word_template import template_from  # Slow to load.

    content = base64.b64encode(template_from(file)).decode()
    return _change(store, template=WordTemplate(name=printable(name)[-200:], content=content))


def remove_template(store: Store) -> Letterhead:
    return _change(store, template=None)


def take_issue(store: Store, series: Series) -> int:
    """The next number, which nobody else gets. 0 if the team does not number that series."""
    field = f"next_{series}"
    if not getattr(letterhead_of(store), field):
        return 0
    taken = 0

    def advanced(stored: Letterhead) -> Letterhead:
        nonlocal taken
        taken = getattr(stored, field)
        return stored.but(**{field: taken and taken % MAX_ISSUE + 1})

    Records(store, Letterhead).update(_ID, advanced)
    return taken


def _change(store: Store, as_read: AsRead = UNREAD, **fields: object) -> Letterhead:
    change = as_read.guarding(lambda stored: stored.but(**fields))
    changed = Records(store, Letterhead).update(_ID, change, absent=Letterhead())
    assert changed
    return changed
