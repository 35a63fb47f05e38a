"""The fields of an article's document that come from its text: to match, rank and fold it by."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

from corpus.article import Article
from corpus.reprints.fingerprints import segment_terms, simhash_of
from corpus.text.folding import fold
from corpus.text.keywords import keywords_of
from corpus.text.matching import FENCE, TITLE_END, fenced, joint_readings
from corpus.text.points import code_points, distinct, text_of
from corpus.text.regional import respelled
from corpus.text.reposts import reposted_text
from corpus.text.words import Segmenter


class Folded(NamedTuple):
    """The parts of an article that are searched."""

    title: str
    body: str
    reposted: str

    @classmethod
    def of(cls, article: Article) -> Self:
        return cls(fold(article.title), fold(article.content), fold(reposted_text(article.extra)))


def text_fields(title: str, *bodies: str) -> dict[str, Any]:
    """From folded text. A keyword of one character has no pair, so characters are listed too."""
    texts = joint_readings(title, *bodies)
    titles, _, rests = zip(*(text.partition(TITLE_END) for text in texts), strict=True)
    in_title = set("".join(titles))
    in_body = text_of(distinct(code_points("".join(rests))))
    title_only = "".join([each for each in in_title if each not in in_body])
    return {
        "title_pairs": list(dict.fromkeys(titles)),
        "text_pairs": texts,
        "title_characters": "".join(in_title),
        "text_characters": in_body + title_only,
        "title_only_characters": title_only,
    }


def labels_of(article: Article) -> list[str]:
    named = [("source", article.source), ("author", article.author), ("category", article.category)]
    named += [("tag", tag) for tag in article.tags]
    return [label_term(field, fold(name)) for field, name in named if name]


@lru_cache(maxsize=4096)
def label_term(field: str, folded: str) -> str:
    return f"{field}:{name_form(folded)}"


def name_form(folded: str) -> str:
    """What two spellings of one name have in common."""
    return fenced(respelled(folded)).replace(FENCE, "")


def word_fields(texts: Sequence[Folded], segmenter: Segmenter) -> list[dict[str, Any]]:
    words = [[segmenter.words(part) if part else [] for part in text] for text in texts]
    telling = [_telling(title + body) for title, body, _ in words]
    simhashes = [
        simhash_of(some or Counter(title + body or (text.title + text.body).split()))
        for some, (title, body, _), text in zip(telling, words, texts, strict=True)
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


def _telling(words: list[str]) -> Counter[str]:
    """Without words of one character: 的 alone would outvote the rest and make all texts alike."""
    return Counter([word for word in words if len(word) > 1])
