"""A search as engine clauses: match on characters, rank on words."""

from datetime import datetime

from corpus.document import UNDATED
from corpus.keywords import rarities_of
from corpus.words import Segmenter
from engine.connection import Json
from engine.snapshots import CURRENT_FORMAT, Snapshot
from search.query.criteria import Search
from search.query.expressions import (
    AllOf,
    AnyOf,
    Expression,
    Keyword,
    Leaf,
    NoneOf,
    leaves,
    sought_keywords,
)
from search.query.terms import alternatives_for, lacking_in_format1, pooled

TITLE_WEIGHT = 2.0
# Engines allow 1,024 clauses, and matching may need 500 of them.
_MAX_RANKING_WORDS = 64
_MAX_TITLE_BONUSES = 16
# More keywords than that may match nearly everything, and each word would score all of it.
_WORDS_OF_A_WIDE_QUERY = 16

BY_ENGAGEMENT: Json = {"function_score": {"field_value_factor": {"field": "engagement"}}}


def hit_clauses(
    expression: Expression, search: Search, now: datetime, index_format: int = CURRENT_FORMAT
) -> list[Json]:
    """What an article must satisfy to be a hit: the parsed query, and the search's filters."""
    clauses = [match_clause(expression, index_format)]
    clauses += [_scope_clause(name, values) for name, values in search.scope().items()]
    if search.story_id:
        clauses.append({"term": {"story": int(search.story_id, 16)}})
    first, last = search.period(now)
    if first or last:
        bounds = {"lte": -round(first.timestamp() * 1000) if first else UNDATED - 1}
        if last:
            bounds["gte"] = -round(last.timestamp() * 1000)
        clauses.append({"range": {"newest": bounds}})
    return clauses


def field_of(label: str) -> str:
    return "tags" if label == "tag" else label


def _scope_clause(name: str, values: tuple[str, ...]) -> Json:
    named = {"terms": {field_of(name.removeprefix("exclude_")): values}}
    return {"bool": {"must_not": named}} if name.startswith("exclude_") else named


def relevance_clauses(
    expression: Expression,
    segmenter: Segmenter,
    bm25_scale: float = 1.0,
    index_format: int = CURRENT_FORMAT,
) -> list[Json]:
    """What makes one hit more relevant than another. Empty if the query seeks no keyword.

    The title's bonus is a constant beside BM25 scores, so it follows the engine's scale for those.
    """
    keywords = list(dict.fromkeys(each.text for each in sought_keywords(expression)))
    words = list(dict.fromkeys(word for each in keywords for word in segmenter.words(each)))
    if len(keywords) > _MAX_RANKING_WORDS:
        words = _rarest(words)
    clauses: list[Json] = []
    for word in words[:_MAX_RANKING_WORDS]:
        clauses.append({"term": {"text_words": word}})
        clauses.append({"term": {"title_words": {"value": word, "boost": TITLE_WEIGHT}}})
    # A title that holds the keyword counts even where the segmenter cut it differently.
    for keyword in keywords[:_MAX_TITLE_BONUSES]:
        in_title = match_clause(Keyword(keyword, title_only=True), index_format)
        clauses.append({"constant_score": {"filter": in_title, "boost": TITLE_WEIGHT * bm25_scale}})
    return clauses


def _rarest(words: list[str]) -> list[str]:
    rarity = dict(zip(words, rarities_of(words), strict=True))
    return sorted(words, key=lambda word: -rarity[word])[:_WORDS_OF_A_WIDE_QUERY]


def match_clause(expression: Expression, index_format: int = CURRENT_FORMAT) -> Json:
    match expression:
        case AllOf(()):
            return {"match_all": {}}
        case AllOf(parts):
            return {"bool": {"filter": [match_clause(each, index_format) for each in parts]}}
        case NoneOf(parts):
            return {"bool": {"must_not": [match_clause(each, index_format) for each in parts]}}
    first, *others = pooled(_alternatives(expression, index_format))
    return {"bool": {"should": [first, *others]}} if others else first


def require_fields(expression: Expression, snapshot: Snapshot) -> None:
    """Raise if an index that awaits its upgrade would give only some of the hits."""
    for leaf, _ in () if snapshot.is_current else leaves(expression):
        if feature := lacking_in_format1(leaf):
            snapshot.require_current(feature)


def _alternatives(expression: Expression, index_format: int) -> list[Json]:
    """As one list, so that synonyms and other spellings add no level of nesting."""
    if isinstance(expression, AnyOf):
        return [each for part in expression.parts for each in _alternatives(part, index_format)]
    if isinstance(expression, Leaf):
        return alternatives_for(expression, index_format)
    return [match_clause(expression, index_format)]
