"""An article as the index holds it. `es_mappings/articles.json` types these fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from functools import reduce
from operator import ior
from typing import Any

import orjson
import xxhash

from corpus.article import Article, key_of
from corpus.dates import DEFAULT_ZONE, latest_possible
from corpus.engagement import COUNTS, engagement_of
from corpus.text.searchable import Folded, labels_of, text_fields, word_fields
from corpus.text.words import Segmenter
from corpus.tone import Tone, ToneBy
from corpus.tone.labels import supplied_tone
from corpus.versions import body_key_of, page_key_of

ARTICLE_FIELDS = tuple(Article.model_fields)
TONE_AND_HEAT_FIELDS = ("tone", "tone_by", *COUNTS, "engagement")
# Undated articles sort last in both directions, without relying on how engines order gaps.
UNDATED = 2**53


@dataclass(frozen=True, slots=True)
class StoredArticle:
    """An article with what the index has added to it."""

    article: Article
    story: int
    simhash: str
    tone: Tone | None = None
    """None, like `tone_by`, in a document of format 1."""
    tone_by: ToneBy | None = None
    reposts: int | None = None
    comments: int | None = None
    likes: int | None = None
    views: int | None = None
    engagement: int = 0

    @classmethod
    def from_document(
        cls, document: Mapping[str, Any], zone: tzinfo = DEFAULT_ZONE
    ) -> "StoredArticle":
        added = {field: document[field] for field in TONE_AND_HEAT_FIELDS if field in document}
        return cls(article_in(document, zone), document["story"], document["simhash"], **added)

    @property
    def story_id(self) -> str:
        return story_id_of(self.story)


def article_in(document: Mapping[str, Any], zone: tzinfo) -> Article:
    article = Article.model_validate(document)
    if "date_only" not in document and is_date_only(document, zone):
        return article.model_copy(update={"date_only": True})
    return article


def is_date_only(document: Mapping[str, Any], zone: tzinfo) -> bool:
    """Format 1 kept no precision, so its midnights, in the installation's zone, count as dates."""
    if "date_only" in document or not (moment := document.get("published_at")):
        return bool(document.get("date_only"))
    return datetime.fromisoformat(moment).astimezone(zone).time() == time()


def story_id_of(story: int) -> str:
    """A string, since JavaScript would round the number."""
    return f"{story:016x}"


def digest_of(article: Article) -> str:
    """Changes exactly when something in the article does, other than its time's precision."""
    fields = article.in_zone(UTC).model_dump(exclude={"date_only"})
    return xxhash.xxh3_128_hexdigest(orjson.dumps(fields, option=orjson.OPT_SORT_KEYS))


def documents_of(
    articles: Sequence[Article], segmenter: Segmenter, guesses: Sequence[Tone]
) -> list[dict[str, Any]]:
    """Every field that depends on the article alone; the writer adds the story's and the stamps.

    Each step runs over all the articles, while its code and tables are in the CPU's cache.
    """
    texts = [*map(Folded.of, articles)]
    steps = (
        [*map(_own_fields, articles)],
        [*map(tone_of, articles, guesses)],
        [text_fields(*text) for text in texts],
        [{"body_key": body_key_of(text.title, text.body)} for text in texts],
        word_fields(texts, segmenter),
    )
    return [reduce(ior, fields) for fields in zip(*steps, strict=True)]


def searched_fields(article: Article) -> dict[str, Any]:
    """Those that decide whether it matches a search, apart from its tone."""
    return article.model_dump(mode="json", include={"source", "author", "category", "tags"}) | {
        "labels": labels_of(article),
        "newest": _orders_of(article)["newest"],
        **text_fields(*Folded.of(article)),
    }


def _own_fields(article: Article) -> dict[str, Any]:
    digest = digest_of(article)
    return article.in_zone(UTC).model_dump(mode="json") | {
        "digest": digest,
        "digest_key": key_of(digest),
        "key": key_of(article.id),
        "page": page_key_of(article),
        "labels": labels_of(article),
        **_orders_of(article),
        **engagement_of(article.extra),
    }


def tone_of(article: Article, guess: Tone) -> dict[str, str]:
    """`tone` and `tone_by`, as they are unless a person has corrected them."""
    if supplied := supplied_tone(article.extra):
        return {"tone": supplied, "tone_by": "supplied"}
    return {"tone": guess, "tone_by": "model"}


def _orders_of(article: Article) -> dict[str, int]:
    """A date alone comes last in its day, in both directions."""
    if article.published_at is None:
        return {"oldest": UNDATED, "newest": UNDATED}
    latest = latest_possible(article.published_at, article.date_only)
    return {
        "oldest": round(latest.timestamp() * 1000),
        "newest": -round(article.published_at.timestamp() * 1000),
    }
