"""How many matches have each tone: toward the search's subject, or else their own."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from corpus.tone import TONES, Tone
from engine.connection import Json
from indexer.subjects.verdicts import toned, verdicts_by_term
from search.paging.ranking import Ranking

ToneCounts = dict[Tone, int]


class ToneShare(BaseModel):
    name: Tone
    articles: int
    stories: int = Field(description="Those with such an article; to about 1% among thousands.")


def tone_terms(ranking: Ranking) -> tuple[str, Mapping[str | None, Tone | None]]:
    """The field that holds the tone, and the tone of each term in it. A match has one of those."""
    if subject_id := ranking.search.subject_id:
        return "mentions", {term: each.tone for term, each in verdicts_by_term(subject_id).items()}
    return "tone", {None: None, **{tone: tone for tone in TONES}}


def by_tone(ranking: Ranking) -> Json:
    """An aggregation with a bucket for each tone."""
    each_tone = {tone: toned(tone, ranking.search.subject_id) for tone in TONES}
    return {"filters": {"filters": each_tone}}


def tone_counts(ranking: Ranking, articles: Mapping[str, int]) -> ToneCounts | None:
    """None on an index where only the newer articles have a tone."""
    if not ranking.snapshot.format.has("tones"):
        return None
    return {tone: articles.get(tone, 0) for tone in TONES}


def tone_shares(ranking: Ranking) -> list[ToneShare]:
    if not ranking.snapshot.format.has("tones"):
        return []
    stories = {"stories": {"cardinality": {"field": "story"}}}
    answer = ranking.aggregate({"tones": by_tone(ranking) | {"aggs": stories}})
    shares = []
    for tone in TONES:
        bucket = answer["tones"]["buckets"][tone]
        articles, estimate = bucket["doc_count"], bucket["stories"]["value"]
        shares.append(ToneShare(name=tone, articles=articles, stories=min(estimate, articles)))
    return shares
