"""A search as engine clauses: match on characters, rank on words."""

from datetime import datetime

from corpus.document import UNDATED
from corpus.matching import fenced
from corpus.words import Segmenter
from engine.connection import Json
from search.query.criteria import Search
from search.query.syntax import AllOf, AnyOf, Expression, Keyword, NoneOf, sought_keywords

TITLE_WEIGHT = 2.0
# Engines allow 1,024 clauses, and matching may need 500 of them.
_MAX_RANKING_WORDS = 64
_MAX_TITLE_BONUSES = 16

BY_ENGAGEMENT: Json = {"function_score": {"field_value_factor": {"field": "engagement"}}}


def hit_clauses(expression: Expression, search: Search, now: datetime) -> list[Json]:
    """What an article must satisfy to be a hit: the parsed query, and the search's filters."""
    clauses = [_clause(expression)]
    clauses += [{"terms": {field: names}} for field, names in search.scope().items()]
    if search.story_id:
        clauses.append({"term": {"story": int(search.story_id, 16)}})
    first, last = search.period(now)
    if first or last:
        bounds = {"lte": -round(first.timestamp() * 1000) if first else UNDATED - 1}
        if last:
            bounds["gte"] = -round(last.timestamp() * 1000)
        clauses.append({"range": {"newest": bounds}})
    return clauses


def relevance_clauses(
    expression: Expression, segmenter: Segmenter, bm25_scale: float = 1.0
) -> list[Json]:
    """What makes one hit more relevant than another. Empty if the query seeks no keyword.

    The title's bonus is a constant beside BM25 scores, so it follows the engine's scale for those.
    """
    keywords = list(dict.fromkeys(each.text for each in sought_keywords(expression)))
    words = list(dict.fromkeys(word for each in keywords for word in segmenter.words(each)))
    clauses: list[Json] = []
    for word in words[:_MAX_RANKING_WORDS]:
        clauses.append({"term": {"text_words": word}})
        clauses.append({"term": {"title_words": {"value": word, "boost": TITLE_WEIGHT}}})
    # A title that holds the keyword counts even where the segmenter cut it differently.
    for keyword in keywords[:_MAX_TITLE_BONUSES]:
        in_title = _clause(Keyword(keyword, title_only=True))
        clauses.append({"constant_score": {"filter": in_title, "boost": TITLE_WEIGHT * bm25_scale}})
    return clauses


def _clause(expression: Expression) -> Json:
    match expression:
        case Keyword(text, title_only):
            field, needle = "title" if title_only else "text", fenced(text)
            if len(needle) == 1:
                return {"term": {f"{field}_characters": needle}}
            return {"match_phrase": {f"{field}_pairs": needle}}
        case AllOf(()):
            return {"match_all": {}}
        case AllOf(parts):
            return {"bool": {"filter": list(map(_clause, parts))}}
        case AnyOf(parts):
            return {"bool": {"should": list(map(_clause, parts))}}
        case NoneOf(parts):
            return {"bool": {"must_not": list(map(_clause, parts))}}
