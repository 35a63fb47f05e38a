"""Share of voice: several searches over one period, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from corpus.errors import InputError
from search.analysis.span import span_of
from search.analysis.timeline import Timeline, timeline, worth_drawing
from search.analysis.tones import ToneCounts, tone_shares
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service

MAX_VOICES = 6


@dataclass(frozen=True)
class Subject:
    name: str
    search: Search


class Voice(BaseModel):
    name: str
    search: Search = Field(description="The search that gives these figures.")
    articles: int
    stories: int
    exact: bool = Field(description="If false, `stories` is an estimate.")
    share: float = Field(description="Of all voices' articles. One that matches two counts twice.")
    tones: ToneCounts | None = Field(description="Null until an upgrade has ended.")
    timeline: Timeline = Field(description="Every voice has the same periods.")


class Voices(BaseModel):
    voices: list[Voice]


def compare(service: Service, subjects: Sequence[Subject], since: str, until: str) -> Voices:
    """All on one snapshot."""
    if not 0 < len(subjects) <= MAX_VOICES:
        raise InputError(f"Choose 1 to {MAX_VOICES} monitors or queries to compare.")
    period = {"since": since, "until": until}
    searches = [each.search.model_copy(update=period) for each in subjects]

    def read(first: Ranking) -> Voices:
        rankings = [first, *(Ranking(first.snapshot, each, first.now) for each in searches[1:])]
        spans, counts = [*map(span_of, rankings)], [*map(count, rankings)]
        moments = worth_drawing(first.search.period(first.now), first.now)
        moments += [end for span in spans for end in (span.first, span.last) if end]
        everyone = sum(each.articles for each in counts)
        voices = [
            Voice(
                name=subject.name,
                search=ranking.search,
                articles=counted.articles,
                stories=counted.results,
                exact=counted.exact,
                share=counted.articles / (everyone or 1),
                tones={each.name: each.articles for each in tone_shares(ranking)} or None,
                timeline=timeline(ranking, over=moments),
            )
            for subject, ranking, counted in zip(subjects, rankings, counts, strict=True)
        ]
        return Voices(voices=voices)

    return on_latest(service, searches[0], read)
