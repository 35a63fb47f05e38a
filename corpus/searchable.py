"""The fields of an article's document in which keywords and names are looked for."""

from functools import lru_cache
from typing import Any, NamedTuple, Self

from corpus.article import Article
from corpus.folding import fold
from corpus.matching import FENCE, TITLE_END, fenced, joint_readings
from corpus.points import code_points, distinct, text_of
from corpus.regional import respelled
from corpus.reposts import reposted_text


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
