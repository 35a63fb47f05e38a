"""A subject's names, and what one article says of that subject."""

from dataclasses import dataclass
from typing import Literal, get_args

from corpus.tone import Tone

Role = Literal["main", "section", "passing", "other"]
Risk = Literal["safety", "quality", "legal", "finance", "people", "data", "reputation"]
Part = Literal["title", "content", "reposted"]
"""What a keyword search reads: `reposted` is the text of the post that a repost passes on."""

ROLES: tuple[Role, ...] = get_args(Role)
RISKS: tuple[Risk, ...] = get_args(Risk)
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(frozen=True)
class Names:
    name: str
    aliases: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    """Phrases that do not mean the subject. One that lacks the name counts where it adjoins it."""


@dataclass(frozen=True)
class Evidence:
    """A sentence that holds the name, as the article writes it."""

    text: str
    part: Part
    start: int
    end: int


@dataclass(frozen=True)
class Mention:
    role: Role
    tone: Tone
    """Toward the subject. Neutral where the role is `other`."""
    risk: Risk | None
    """None unless the tone is negative."""
    evidence: Evidence
