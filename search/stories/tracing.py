"""Tracing: the stories that share passages with an article or a pasted text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, Field

from corpus.article import Article
from corpus.dates import latest_possible
from corpus.errors import InputError, OverLimit
from corpus.tracing.alignment import LEAST_PASSAGE_UNITS, Alignment, Chain, aligned
from corpus.tracing.prose import Mask, Prose, without_markup
from phrases import say
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import Result
from search.paging.ranking import Hit, Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service
from search.stories.articles import ArticleView, find_article
from search.stories.candidates import (
    Candidate,
    Candidates,
    candidate_of,
    candidates_for,
    prose_of,
    traced_text,
)

MAX_TRACED_CHARS = 30_000
MAX_TRACE_SIZE = 1_000
# A story is shown by its earliest article, unless that lacks much of what another one shares.
_NEARLY_AS_MUCH = 0.8

Answer = TypeVar("Answer")


class SharedPassage(BaseModel):
    text: str = Field(description="As the traced text has it.")
    start: int = Field(description="Characters of the traced text before it.")
    other_text: str = Field(description="As the other article has it.")
    other_start: int
    reworded: bool = Field(description="Some words differ, and not only the punctuation.")


class Sharing(BaseModel):
    shared: int = Field(description="Characters of the traced text that the other has too.")
    share_of_this: float = Field(description="How much of the traced text that is, 0 to 1.")
    share_of_that: float = Field(description="How much of the other article it is.")
    earlier: bool | None = Field(
        description="The other came first. Null for a pasted text, or if the times do not tell."
    )
    passages: list[SharedPassage]


class TraceHit(Sharing, SearchHit):
    copies: int = Field(description="The articles of its story.")

    @property
    def longest_passage(self) -> str:
        return max((each.other_text for each in self.passages), key=len)


class Trace(BaseModel):
    hits: list[TraceHit] = Field(description="One for each story, most shared text first.")
    total: int = Field(description="The stories that were found, however many are listed.")
    complete: bool = Field(description="False if stories that share less were left unread.")
    characters: int = Field(description="Of the traced text, without spaces.")
    boilerplate: list[str] = Field(description="Left out, since many unrelated stories carry it.")


@dataclass(frozen=True)
class Traced:
    """What is traced: an article's text, or a pasted one."""

    prose: Prose
    article: ArticleView | None = None


def traced_article(service: Service, article_id: str) -> Traced:
    article = find_article(service, article_id)
    text = traced_text(article.title, article.content, article.extra)
    return Traced(_checked(text, "article").without_credits(article.title), article)


def traced_paste(text: str) -> Traced:
    prose = _checked(without_markup(text), "text").without_credits("")
    return Traced(replace(prose, text=text))


def trace(service: Service, traced: Traced, size: int = 20) -> Trace:
    """An article's own story is not listed."""

    def read(ranking: Ranking, found: Candidates) -> Trace:
        return Trace(
            hits=_hits(ranking, traced, found, size),
            total=len(found.sharing),
            complete=found.complete and len(found.sharing) <= MAX_TRACE_SIZE,
            characters=traced.prose.characters,
            boilerplate=_stretches(traced.prose, found.boilerplate),
        )

    return _with_candidates(service, traced, read)


def without_boilerplate(service: Service, traced: Traced) -> Prose:
    """Only the stories that carry a passage can tell whether it is boilerplate."""
    return _with_candidates(service, traced, lambda _, found: found.prose)


def align_with(service: Service, traced: Traced, other: Article) -> Alignment:
    return aligned(without_boilerplate(service, traced), prose_of(dict(other)))


def sharing_of(traced: Traced, other: Article | SearchHit, alignment: Alignment) -> Sharing:
    return Sharing(
        shared=alignment.shared,
        share_of_this=round(alignment.share_of_this, 3),
        share_of_that=round(alignment.share_of_that, 3),
        earlier=_is_earlier(other, traced.article) if traced.article else None,
        passages=[_passage(alignment, chain) for chain in alignment.chains],
    )


def _checked(text: str, kind: str) -> Prose:
    if len(text) > MAX_TRACED_CHARS:
        raise OverLimit(say(f"trace_error.long_{kind}", n=len(text), limit=MAX_TRACED_CHARS))
    prose = Prose.of(text)
    if (units := len(prose.units)) < LEAST_PASSAGE_UNITS:
        raise InputError(say(f"trace_error.short_{kind}", n=units, least=LEAST_PASSAGE_UNITS))
    return prose


def _with_candidates(
    service: Service, traced: Traced, use: Callable[[Ranking, Candidates], Answer]
) -> Answer:
    own_story = int(traced.article.story_id, 16) if traced.article else None
    return on_latest(
        service,
        Search(sort="oldest"),
        lambda ranking: use(ranking, candidates_for(ranking.snapshot, traced.prose, own_story)),
    )


def _hits(by_age: Ranking, traced: Traced, found: Candidates, size: int) -> list[TraceHit]:
    best = {each.document["story"]: each for each in found.sharing}
    stories = by_age.groups("story", best)
    older = [story for story in best if stories[story].best.key != best[story].document["key"]]
    for story, earliest in (by_age.best_hits("story", older) if older else {}).items():
        first = candidate_of(found.prose, earliest.document)
        if first.alignment.shared >= _NEARLY_AS_MUCH * best[story].alignment.shared:
            best[story] = first

    def shown(candidate: Candidate) -> TraceHit:
        story = stories[candidate.document["story"]]
        result = Result(Hit(story.best, candidate.document), story.size, story.counts)
        hit = hit_of(result, by_age.highlighter, by_age)
        return TraceHit(**dict(hit), **dict(sharing_of(traced, hit, candidate.alignment)))

    def rank(candidate: Candidate) -> tuple[int, ...]:
        return -candidate.alignment.shared, candidate.document["oldest"], candidate.document["key"]

    return [*map(shown, sorted(best.values(), key=rank)[:size])]


def _passage(alignment: Alignment, chain: Chain) -> SharedPassage:
    this, that, first, last = alignment.this, alignment.that, chain[0], chain[-1]
    start, end = this.span(first.here, last.here + last.length)
    other_start, other_end = that.span(first.there, last.there + last.length)
    return SharedPassage(
        text=this.text[start:end],
        start=start,
        other_text=that.text[other_start:other_end],
        other_start=other_start,
        reworded=len(chain) > 1,
    )


def _is_earlier(other: Article | SearchHit, article: Article) -> bool | None:
    """A date alone could be any time of its day."""

    def is_before(one: Article | SearchHit, moment: datetime | None) -> bool:
        start = one.published_at
        return bool(start and moment and latest_possible(start, one.date_only) < moment)

    if is_before(other, article.published_at):
        return True
    return False if is_before(article, other.published_at) else None


def _stretches(prose: Prose, mask: Mask) -> list[str]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [prose.text[slice(*prose.span(*each))] for each in edges]
