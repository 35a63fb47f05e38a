"""What an analyst sees of splits and merges: the stories before one, and the list of past ones."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field

from corpus.article import headline_of
from corpus.errors import NotFound
from corpus.reprints.decisions import Kind
from engine.clock import moment_of
from engine.connection import Json
from engine.records import Records
from indexer.stories.decision_records import Decision
from phrases import say
from search.service import Service
from search.stories.copies import Copy, copies_of

MAX_SKIPPED = 9_900
_SHOWN_A_SIDE = 3
_NEWEST_FIRST: list[str | Json] = [{"turn": {"order": "desc", "missing": "_last"}}, "_doc"]


class StorySummary(BaseModel):
    articles: int
    earliest: Copy


class NamedArticle(BaseModel):
    id: str
    headline: str | None = Field(description="Null if the article has been deleted.")
    source: str | None = None


class Side(BaseModel):
    articles: int | None = Field(description="How many there were at the time, if that is known.")
    first: list[NamedArticle] = Field(description="Up to three of them.")


class PastDecision(BaseModel):
    id: str
    kind: Kind
    made_at: datetime | None = Field(description="Null for those of the first release.")
    moved: Side = Field(description="What was split off, or the smaller story of a merge.")
    stayed: Side
    undone: bool
    finished: bool = Field(description="False while the copies of a large story are being moved.")


class PastDecisions(BaseModel):
    decisions: list[PastDecision]
    total: int


def summary_of(service: Service, article_id: str) -> StorySummary:
    copies = copies_of(service.store, article_id, size=1, zone=service.zone)
    if not copies.hits:
        raise NotFound(say("story_error.changing"))
    return StorySummary(articles=copies.total, earliest=copies.hits[0])


def past_decisions(service: Service, size: int = 20, skip: int = 0) -> PastDecisions:
    """Newest first."""
    records = Records(service.store, Decision)
    page = records.page(_NEWEST_FIRST, size, skip)
    return PastDecisions(decisions=described(service, page), total=records.count())


def described(service: Service, decisions: Sequence[Decision]) -> list[PastDecision]:
    ids = {id_ for decision in decisions for side in _shown(decision) for id_ in side}
    index = service.store.index("articles")
    found = service.store.engine.get(index, sorted(ids), ["title", "content", "source", "author"])

    def named(article_id: str) -> NamedArticle:
        if not (document := found.get(article_id)):
            return NamedArticle(id=article_id, headline=None)
        return NamedArticle(
            id=article_id,
            headline=headline_of(document["title"], document["content"]),
            source=document["source"] or document["author"],
        )

    def past(decision: Decision) -> PastDecision:
        sides = zip(decision.sizes or (None, None), _shown(decision), strict=True)
        moved, stayed = (Side(articles=size, first=[*map(named, ids)]) for size, ids in sides)
        made_at = moment_of(decision.turn).replace(microsecond=0) if decision.turn else None
        return PastDecision(
            id=decision.id,
            kind=decision.kind,
            made_at=made_at and made_at.astimezone(service.zone),
            moved=moved,
            stayed=stayed,
            undone=decision.undone,
            finished=decision.unfinished is None,
        )

    return [*map(past, decisions)]


def _shown(decision: Decision) -> tuple[Sequence[str], Sequence[str]]:
    """Format 1 did not tell the two sides apart."""
    layer = decision.layer
    moved, stayed = (layer.moved, layer.stayed) if decision.turn else (decision.articles, ())
    return moved[:_SHOWN_A_SIDE], stayed[:_SHOWN_A_SIDE]
