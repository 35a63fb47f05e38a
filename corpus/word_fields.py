"""The fields of an article's document that come from its words: for ranking and for likeness."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from corpus.fingerprints import segment_terms, simhash_of
from corpus.keywords import keywords_of
from corpus.searchable import Folded
from corpus.words import Segmenter


def word_fields(texts: Sequence[Folded], segmenter: Segmenter) -> list[dict[str, Any]]:
    words = [[segmenter.words(part) if part else [] for part in text] for text in texts]
    counts = [Counter(title + body) for title, body, _ in words]
    telling = [*map(_telling, counts)]
    simhashes = [
        simhash_of(some or all_ or Counter((text.title + text.body).split()))
        for some, all_, text in zip(telling, counts, texts, strict=True)
    ]
    keywords = [*map(keywords_of, telling)]
    return [*map(_fields, words, simhashes, keywords)]


def _fields(words: list[list[str]], simhash: int, keywords: dict[str, float]) -> dict[str, Any]:
    title, body, reposted = words
    return {
        "title_words": " ".join(title),
        "text_words": " ".join(title + body + reposted),
        # A dot would be read as a path into an object. The engine indexes only three digits.
        "keywords": {
            word: float(f"{weight:.3g}") for word, weight in keywords.items() if "." not in word
        },
        "simhash": f"{simhash:016x}",
        "segments": segment_terms(simhash),
    }


def _telling(word_counts: Counter[str]) -> Counter[str]:
    """Without words of one character: 的 alone would outvote the rest and make all texts alike."""
    return Counter({word: count for word, count in word_counts.items() if len(word) > 1})
