"""The little of a story that tells which happening it reports."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from corpus.article import headline_of
from corpus.document import UNDATED
from corpus.folding import fold
from corpus.words import Segmenter

GIST_FIELDS = ("title", "content", "keywords", "source", "author", "oldest")

# News says what happened first, and gives the background that whole affairs share later.
_HEADLINE_CHARS = 100
_LEAD_CHARS = 120
_OPENING_CHARS = 400
_MILLIS_AN_HOUR = 3_600_000


@dataclass(frozen=True, slots=True)
class Gist:
    headline: Counter[str]
    text: Counter[str]
    """The opening and the keywords, with the headline and the first lines counted twice."""
    voice: str | None
    """Who wrote it: the outlet of an article, the account of a post."""
    hour: float | None
    copies: int


def gist_of(document: Mapping[str, Any], copies: int, segmenter: Segmenter) -> Gist:
    def words(text: str) -> list[str]:
        return [word for word in segmenter.words(fold(text)) if len(word) > 1]

    title, content = document["title"].strip(), document["content"][:_OPENING_CHARS]
    headline = words(headline_of(title, content)[:_HEADLINE_CHARS])
    opening = 2 * words(content[:_LEAD_CHARS]) + words(content[_LEAD_CHARS:])
    return Gist(
        headline=Counter(headline),
        text=Counter([*2 * headline, *opening, *document.get("keywords", ())]),
        voice=document.get("source" if title else "author"),
        hour=None if document["oldest"] == UNDATED else document["oldest"] / _MILLIS_AN_HOUR,
        copies=copies,
    )
