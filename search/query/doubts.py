"""Keywords that look like operators or fields, and are searched for as text."""

from typing import NamedTuple

from corpus.folding import fold
from corpus.tone.labels import tone_named
from search.query.fields import FIELDS
from search.query.suggestions.rewrites import OPERATOR
from search.query.tokens import tokens_of

_ADVICE = {
    "operator": "An operator is in capitals, with spaces around it. NEAR/20 needs both its sides.",
    "field": "A field's value must touch the colon, as in source:云溪日报.",
    "tone": "A tone is negative, neutral or positive.",
}


class Doubt(NamedTuple):
    code: str
    keyword: str

    def __str__(self) -> str:
        return f"{self.keyword} was searched for as text. {_ADVICE[self.code]}"


def doubts_about(query: str) -> list[Doubt]:
    """Quoting a keyword says that it is meant as text."""
    keywords = dict.fromkeys(str(token) for token in tokens_of(query) if token.type == "KEYWORD")
    return [Doubt(code, keyword) for keyword in keywords if (code := _code(fold(keyword)))]


def _code(keyword: str) -> str | None:
    name, colon, value = keyword.partition(":")
    if colon and name in FIELDS and not value:
        return "field"
    if colon and FIELDS.get(name) == "tone" and not tone_named(value):
        return "tone"
    # In ready-or-not it is a word among others.
    is_alone = OPERATOR.fullmatch(keyword) or not keyword.isascii()
    return "operator" if is_alone and OPERATOR.search(keyword) else None
