"""The stored subjects, and a person's corrections of their mentions."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from typing import ClassVar, Self

from pydantic import Field

from corpus.errors import NotFound
from corpus.mentions import Names, Risk, Role
from corpus.tone import Tone
from engine.connection import Json
from engine.editing import Editable
from engine.records import Record, Records
from engine.store import Store
from indexer.stories.reach import Reaching
from indexer.subjects.roster import Roster
from indexer.subjects.verdicts import Judgement
from phrases import say

MAX_SUBJECTS = 1_000
ASPECTS = ("role", "tone", "risk")


class Subject(Editable):
    KIND = "subjects"

    name: str
    aliases: tuple[str, ...] = ()
    excluded: tuple[str, ...] = Field(default=(), description="Phrases that do not mean it.")
    turn: int = Field(description="Grows with each change.")

    @property
    def names(self) -> Names:
        return Names(self.name, self.aliases, self.excluded)

    def editable(self) -> Json:
        return self.model_dump(mode="json", include={"name", "aliases", "excluded"})


def list_subjects(store: Store) -> list[Subject]:
    """The last changed first."""
    return Records(store, Subject).page([{"turn": "desc"}], MAX_SUBJECTS)


def find_subject(store: Store, subject_id: str) -> Subject:
    if subject := Records(store, Subject).get(subject_id):
        return subject
    raise NotFound(say("subject_error.missing", id=subject_id))


class OwnModel(Record):
    """What `tingchao tone train` has taught the mention model. There is one at most."""

    KIND = "mention_model"
    ID: ClassVar[str] = "own"

    name: str
    adjustment: str

    @classmethod
    def of(cls, adjustment: bytes) -> Self:
        name = sha256(adjustment).hexdigest()[:16]
        return cls(id=cls.ID, name=name, adjustment=b64encode(adjustment).decode())


def own_model_name(store: Store) -> str:
    """Empty while the shipped one is in use. It reads no weights."""
    if not store.is_used(OwnModel.KIND):
        return ""
    found = store.engine.get(store.index(OwnModel.KIND), [OwnModel.ID], ["name"])
    return str(found[OwnModel.ID]["name"]) if found else ""


@lru_cache(maxsize=2)
def _adjustment(store: Store, name: str) -> bytes:
    own = Records(store, OwnModel).get(OwnModel.ID)
    if not own or own.name != name:
        raise LookupError(name)  # So that nothing is remembered under the wrong name.
    return b64decode(own.adjustment)


def roster_of(store: Store) -> Roster:
    if not (subjects := list_subjects(store)):
        return Roster()
    try:
        adjustment = _adjustment(store, name) if (name := own_model_name(store)) else None
    except LookupError:  # It has just been switched.
        return roster_of(store)
    return Roster({each.id: each.names for each in subjects}, subjects[0].turn, adjustment)


class MentionCorrection(Reaching):
    """What it leaves as None is up to earlier corrections, or else to the model."""

    KIND = "mention_corrections"
    NAMED = "in_mention_correction"

    subject: str
    role: Role | None = None
    tone: Tone | None = None
    risk: Risk | None = None

    @property
    def stated(self) -> Json:
        return self.model_dump(include=set(ASPECTS), exclude_none=True)


def corrected(guess: Judgement, corrections: Iterable[MentionCorrection]) -> Judgement:
    """Of one subject's corrections, given the earliest first, the last wins in each aspect."""
    stated = {aspect: value for each in corrections for aspect, value in each.stated.items()}
    if not stated:
        return guess
    return Judgement(guess.verdict._replace(**stated).consistent(), guess.evidence, "person")
