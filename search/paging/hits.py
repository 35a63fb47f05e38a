"""A result as it is shown: marked text, copies, tone and heat."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from more_itertools import chunked
from pydantic import BaseModel, Field

from corpus.document import is_date_only, story_id_of
from corpus.engagement import COUNTS, engagement_in
from corpus.reposts import reposted_text
from corpus.tone import Tone, ToneBy
from engine.connection import Json
from search.paging.highlight import Highlighter
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.query.flags import Triage

_STORIES_A_LOOKUP = 500


class SearchHit(BaseModel):
    id: str
    title: str
    snippet: str
    title_html: str = Field(description="The title, escaped, with `<mark>` around keywords.")
    snippet_html: str = Field(description="Likewise for the snippet.")
    source: str | None
    author: str | None
    category: str | None
    url: str | None
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")
    story_id: str
    simhash: str = Field(description="16 hexadecimal digits.")
    copies: int = Field(description="Matching articles folded into this one, itself included.")
    tone: Tone | None = Field(default=None, description="Null until an upgrade has ended.")
    tone_by: ToneBy | None = None
    reposts: int | None = Field(
        default=None, description="Summed over the copies, and null if none states any."
    )
    comments: int | None = None
    likes: int | None = None
    views: int | None = None
    engagement: int | None = Field(default=None, description="Reposts, comments and likes.")
    triage: Triage | None = Field(default=None, description="In the monitor of `flags_of`.")


def hit_of(result: Result, highlighter: Highlighter, ranking: Ranking) -> SearchHit:
    """Reads the document as it is: making an `Article` of it would check it all over again."""
    document, zone = result.hit.document, ranking.now.tzinfo or UTC
    reposted, moment = reposted_text(document["extra"]), document["published_at"]
    title, snippet = highlighter.summary(document["title"], document["content"], reposted)
    return SearchHit(
        id=document["id"],
        title=title.text,
        snippet=snippet.text,
        title_html=title.html(),
        snippet_html=snippet.html(),
        source=document["source"],
        author=document["author"],
        category=document["category"],
        url=document["url"],
        published_at=moment and datetime.fromisoformat(moment).astimezone(zone),
        date_only=is_date_only(document, zone),
        story_id=story_id_of(document["story"]),
        simhash=document["simhash"],
        copies=result.copies,
        triage=ranking.flags.of(document["story"]) if ranking.flags else None,
        **tone_and_heat_of(result, ranking),
    )


def tone_and_heat_of(result: Result, ranking: Ranking) -> Json:
    """Nothing on an index that awaits its upgrade, where only the newer articles have them."""
    if not ranking.snapshot.is_current:
        return {}
    document, counts = result.hit.document, result.counts
    if counts is None:
        counts = {name: document[name] for name in COUNTS if name in document}
    tone = {"tone": document["tone"], "tone_by": document["tone_by"]}
    return {**tone, **counts, "engagement": engagement_in(counts)}


def hits_of_stories(ranking: Ranking, stories: Sequence[int]) -> Iterator[SearchHit]:
    """The earliest match of each story, in the order given."""
    by_age = ranking.changed(sort="oldest")
    for batch in chunked(stories, _STORIES_A_LOOKUP):
        earliest, totals = by_age.best_hits("story", batch), by_age.totals("story", batch)
        for story in batch:
            result = Result(earliest[story], totals[story].size, totals[story].counts)
            yield hit_of(result, by_age.highlighter, by_age)
