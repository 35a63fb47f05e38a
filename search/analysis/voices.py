"""Share of voice: several searches over one period, side by side."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, Field

from corpus.errors import InputError
from engine.errors import TooManyClauses
from phrases import placed, say
from search.analysis.span import span_of
from search.analysis.timeline import Timeline, timeline, worth_drawing
from search.analysis.tones import ToneCounts, tone_shares
from search.paging.counting import count
from search.paging.coverage import Pending, pending_of
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.query.errors import QueryError, query_error
from search.service import Service

MAX_VOICES = 6
_NAME_CHARS = 100


@dataclass(frozen=True)
class Compared:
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
    pending: Pending = None


class Voices(BaseModel):
    voices: list[Voice]


def compare(service: Service, compared: Sequence[Compared], since: str, until: str) -> Voices:
    """All on one snapshot."""
    if not 0 < len(compared) <= MAX_VOICES:
        raise InputError(say("search_error.voices", limit=MAX_VOICES))
    period = {"since": since, "until": until}

    def read(whole: Ranking) -> Voices:
        rankings, counts = [], []
        for one in compared:
            with _named_in_faults(one):
                rankings.append(whole.beside(one.search.model_copy(update=period)))
                counts.append(count(rankings[-1]))
        spans = [*map(span_of, rankings)]
        moments = worth_drawing(whole.search.period(whole.now), whole.now)
        moments += [end for span in spans for end in (span.first, span.last) if end]
        hourly = all(span.hourly for span in spans)
        everyone = sum(each.articles for each in counts)
        voices = [
            Voice(
                name=one.name,
                search=ranking.search,
                articles=counted.articles,
                stories=counted.results,
                exact=counted.exact,
                share=counted.articles / (everyone or 1),
                tones={each.name: each.articles for each in tone_shares(ranking)} or None,
                timeline=timeline(ranking, hourly=hourly, over=moments),
                pending=pending_of(ranking),
            )
            for one, ranking, counted in zip(compared, rankings, counts, strict=True)
        ]
        return Voices(voices=voices)

    return on_latest(service, Search().model_copy(update=period), read)


@contextmanager
def _named_in_faults(voice: Compared) -> Iterator[None]:
    try:
        yield
    except (QueryError, TooManyClauses) as error:
        fault = error if isinstance(error, QueryError) else query_error("too_broad")
        named = QueryError(placed(voice.name[:_NAME_CHARS], fault), fault.position)
        named.code, named.values = fault.code, (fault.values or {}) | {"voice": voice.name}
        raise named from None
