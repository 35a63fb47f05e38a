"""What an article says of each subject, and the fields in which its document holds that.

`mentions` has one term for each subject, such as `5f0c1a2b3c4d:main:negative:safety`, so a filter
on role, tone and risk together is one list of terms. `evidence` has the rest, which is only shown.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from corpus.mentions import RISKS, ROLES, Risk, Role
from corpus.tone import TONES, Tone

By = Literal["model", "person"]


class Verdict(NamedTuple):
    role: Role
    tone: Tone
    risk: Risk | None

    def term(self, subject_id: str) -> str:
        return f"{subject_id}:{self.role}:{self.tone}:{self.risk or ''}"

    def consistent(self) -> "Verdict":
        """A homonym has no tone, and only a negative mention has a risk."""
        tone = "neutral" if self.role == "other" else self.tone
        return Verdict(self.role, tone, self.risk if tone == "negative" else None)


VERDICTS = frozenset(
    Verdict(role, tone, risk).consistent()
    for role in ROLES
    for tone in TONES
    for risk in (None, *RISKS)
)


class Judgement(NamedTuple):
    verdict: Verdict
    evidence: str
    by: By = "model"


class MentionView(BaseModel):
    role: Role
    tone: Tone = Field(description="Toward the subject.")
    risk: Risk | None = Field(description="Null unless the tone is negative.")
    evidence: str = Field(description="The sentence that shows it, as the article writes it.")
    by: By


def mention_fields(judgements: Mapping[str, Judgement]) -> dict[str, Any]:
    """From judgements by the subject's id."""
    if not judgements:
        return {}
    return {
        "mentions": sorted(each.verdict.term(id_) for id_, each in judgements.items()),
        "evidence": {
            id_: {"text": each.evidence, "by": each.by} for id_, each in judgements.items()
        },
    }


def among(subject_id: str, verdicts: Iterable[Verdict] = VERDICTS) -> dict[str, Any]:
    """A clause for the articles that mention the subject in one of these ways."""
    return {"terms": {"mentions": sorted(each.term(subject_id) for each in verdicts)}}


def toned(tone: Tone, subject_id: str) -> dict[str, Any]:
    """A clause for that tone toward the subject or, without one, for the article's own."""
    if not subject_id:
        return {"term": {"tone": tone}}
    return among(subject_id, (each for each in VERDICTS if each.tone == tone))


@lru_cache(maxsize=64)
def verdicts_by_term(subject_id: str) -> Mapping[str, Verdict]:
    return {verdict.term(subject_id): verdict for verdict in VERDICTS}


def mentions_in(document: Mapping[str, Any]) -> dict[str, MentionView]:
    """By the subject's id. A deleted subject's may be among them."""
    mentions = {}
    for term in document.get("mentions", ()):
        subject_id, role, tone, risk = term.split(":")
        shown = document["evidence"][subject_id]
        mentions[subject_id] = MentionView(
            role=role, tone=tone, risk=risk or None, evidence=shown["text"], by=shown["by"]
        )
    return mentions
