"""What the matches of a search look like as a whole."""

import math
from collections import Counter

from pydantic import BaseModel, Field

from corpus.article import headline_of
from corpus.document import story_id_of
from engine.connection import Json
from search.analysis.reach import Reach, Share, reach
from search.analysis.timeline import Timeline, timeline
from search.analysis.tones import ToneShare, tone_shares
from search.paging.counting import hits_of_each
from search.paging.coverage import Pending, pending_of
from search.paging.ranking import Ranking
from search.query.doubts import QueryWarnings, warnings_about
from search.query.expressions import sought_keywords
from search.query.syntax import quoted

_TOP: Json = {"size": 10, "shard_size": 10_000}
_WORDS = 20
_SAMPLED_STORIES = 200
_CANDIDATE_WORDS = 60


class CopiedStory(BaseModel):
    story_id: str
    id: str = Field(description="The story's earliest matching article.")
    title: str
    copies: int


class Overview(Reach):
    timeline: Timeline
    sources: list[Share] = Field(description="As they are stored. `outlets` joins their names.")
    categories: list[Share]
    stories: list[CopiedStory]
    words: list[Share] = Field(description="Commoner here than in the index, most telling first.")
    authors: list[Share] = Field(default=[])
    tones: list[ToneShare] = Field(default=[], description="Empty until an upgrade has ended.")
    pending: Pending = None
    warnings: QueryWarnings = Field(default=[])


def overview(ranking: Ranking) -> Overview:
    return Overview(
        timeline=timeline(ranking, ranking.search.dedup),
        sources=top_shares(ranking, "source"),
        categories=top_shares(ranking, "category"),
        stories=_most_copied(ranking),
        words=_distinctive_words(ranking),
        authors=top_shares(ranking, "author"),
        tones=tone_shares(ranking),
        pending=pending_of(ranking),
        warnings=warnings_about(ranking.search.q),
        **dict(reach(ranking)),
    )


def top_shares(ranking: Ranking, field: str) -> list[Share]:
    buckets = ranking.aggregate({"top": {"terms": _TOP | {"field": field}}})["top"]["buckets"]
    return [Share(name=bucket["key"], articles=bucket["doc_count"]) for bucket in buckets]


def _most_copied(ranking: Ranking) -> list[CopiedStory]:
    earliest = {"size": 1, "sort": ["oldest", "key"], "_source": ["id", "title", "content"]}
    copied = {
        "terms": _TOP | {"field": "story", "min_doc_count": 2, "collect_mode": "breadth_first"},
        "aggs": {"earliest": {"top_hits": earliest}},
    }
    stories = []
    for bucket in ranking.aggregate({"copied": copied})["copied"]["buckets"]:
        article = bucket["earliest"]["hits"]["hits"][0]["_source"]
        stories.append(
            CopiedStory(
                story_id=story_id_of(bucket["key"]),
                id=article["id"],
                title=headline_of(article["title"], article["content"]),
                copies=bucket["doc_count"],
            )
        )
    return stories


def _distinctive_words(ranking: Ranking) -> list[Share]:
    """A sample of stories proposes words; their shares here and in the index rank them."""
    if not (words := _proposed_words(ranking)):
        return []
    here = _shares_of(words, ranking)
    everywhere = _shares_of(words, ranking.everything())
    if here != everywhere:  # Otherwise the search matches everything, and nothing stands out.
        gain = {
            word: share * math.log(share / everywhere[word])
            for word, share in here.items()
            if share > everywhere[word]
        }
        words = sorted(gain, key=lambda word: -gain[word])
    # As a keyword it also finds longer words, other spellings and synonyms. That count is shown.
    queries = {quoted(word): word for word in words[:_WORDS]}
    hits = hits_of_each(ranking, queries)
    return [Share(name=queries[query], articles=hits[query]) for query in hits if hits[query]]


def _proposed_words(ranking: Ranking) -> list[str]:
    # Keys are hashes, so the lowest ones are a fair sample that stays the same from run to run.
    sample = {
        "size": _SAMPLED_STORIES,
        "query": ranking.query(),
        "sort": ["key"],
        "collapse": {"field": "story"},
        "_source": ["keywords"],
        "track_total_hits": False,
    }
    hits = ranking.snapshot.search(sample)["hits"]["hits"]
    proposals = Counter(word for hit in hits for word in hit["_source"].get("keywords", ()))
    typed = " ".join(keyword.text for keyword in sought_keywords(ranking.resolved.expression))
    return [word for word, _ in proposals.most_common() if word not in typed][:_CANDIDATE_WORDS]


def _shares_of(words: list[str], ranking: Ranking) -> dict[str, float]:
    """For each word, the share of the matches that hold it."""
    filters = [{"match_all": {}}, *({"term": {"text_words": word}} for word in words)]
    buckets = ranking.aggregate({"words": {"filters": {"filters": filters}}})["words"]["buckets"]
    total, *counts = (bucket["doc_count"] for bucket in buckets)
    return {word: count / total for word, count in zip(words, counts, strict=True)}
