"""How many matches have each tone."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from corpus.tone import TONES, Tone
from engine.connection import Json
from search.paging.ranking import Ranking

BY_TONE: Json = {"terms": {"field": "tone"}}

ToneCounts = dict[Tone, int]


class ToneShare(BaseModel):
    name: Tone
    articles: int
    stories: int = Field(description="Those with such an article; to about 1% among thousands.")


def tone_counts(ranking: Ranking, articles: Mapping[str, int]) -> ToneCounts | None:
    """None on an index that awaits its upgrade, where only the newer articles have a tone."""
    return {tone: articles.get(tone, 0) for tone in TONES} if ranking.snapshot.is_current else None


def tone_shares(ranking: Ranking) -> list[ToneShare]:
    if not ranking.snapshot.is_current:
        return []
    each_tone = {tone: {"term": {"tone": tone}} for tone in TONES}
    stories = {"stories": {"cardinality": {"field": "story"}}}
    answer = ranking.aggregate({"tones": {"filters": {"filters": each_tone}, "aggs": stories}})
    shares = []
    for tone in TONES:
        bucket = answer["tones"]["buckets"][tone]
        articles, estimate = bucket["doc_count"], bucket["stories"]["value"]
        shares.append(ToneShare(name=tone, articles=articles, stories=min(estimate, articles)))
    return shares
