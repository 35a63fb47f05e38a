"""A query as engine clauses: match on characters, rank on words."""

import re
from dataclasses import dataclass

from corpus.article import MAX_TITLE_CHARS
from corpus.format1 import format1_fenced
from corpus.text.keywords import rarities_of
from corpus.text.matching import TITLE_END, readings
from corpus.text.regional import respelled
from corpus.text.searchable import label_term
from corpus.text.words import Segmenter
from corpus.tone.labels import tone_named
from engine.connection import Json
from engine.formats import NEWEST_FORMAT, IndexFormat
from engine.snapshots import Snapshot
from indexer.subjects.verdicts import toned
from search.query.expressions import (
    AllOf,
    AnyOf,
    Expression,
    InField,
    Keyword,
    Near,
    NoneOf,
    keywords_in,
    leaves,
    sought_keywords,
)

# With a fence after every character. The index keeps a text's two readings further apart.
_LONGEST_TITLE = 2 * MAX_TITLE_CHARS + 2
# Clauses of their own can skip ahead, which suits a narrow filter beside them.
_FEW_PAIRS = 64


@dataclass(frozen=True)
class _Matcher:
    """Words a query for the fields that an index has."""

    format: IndexFormat
    subject_id: str

    def clause(self, expression: Expression) -> Json:
        match expression:
            case AllOf(()):
                return {"match_all": {}}
            case AllOf(parts):
                return {"bool": {"filter": [*map(self.clause, parts)]}}
            case NoneOf(parts):
                return {"bool": {"must_not": [*map(self.clause, parts)]}}
        first, *others = pooled(self._alternatives(expression))
        return {"bool": {"should": [first, *others]}} if others else first

    def _alternatives(self, expression: Expression) -> list[Json]:
        """Clauses of which one must hold. As one list, so that synonyms add no level of nesting."""
        match expression:
            case AnyOf(parts):
                return [each for part in parts for each in self._alternatives(part)]
            case Keyword():
                return [_holding(needle, expression) for needle in self._needles(expression)]
            case Near():
                sides = [*map(self._any_span, (expression.left, expression.right))]
                near = {"clauses": sides, "slop": expression.distance, "in_order": False}
                return [{"span_near": near}]
            case InField():
                return self._valued(expression) + self._alternatives(expression.literal)
        return [self.clause(expression)]

    def _needles(self, keyword: Keyword) -> list[str]:
        if self.format.has("readings"):
            return list(readings(keyword.text))
        spellings = {keyword.text, respelled(keyword.text) if keyword.text[1:] else keyword.text}
        return sorted(map(format1_fenced, spellings))

    def _valued(self, term: InField) -> list[Json]:
        if term.field == "content":
            return self._alternatives(term.value)
        if term.field == "tone" and (tone := tone_named(term.value.text)):
            return [toned(tone, self.subject_id)]
        field, name = "labels", label_term(term.field, term.value.text)
        if as_typed := not self.format.has("labels"):
            field, name = "tags" if term.field == "tag" else term.field, term.value.typed
        options = {"value": name, "case_insensitive": as_typed}
        if "*" not in name:
            return [{"term": {field: options}}]
        return [{"wildcard": {field: options | {"value": re.sub(r"[?\\]", r"\\\g<0>", name)}}}]

    def _any_span(self, keywords: tuple[Keyword, ...]) -> Json:
        spans = [_span(needle, each) for each in keywords for needle in self._needles(each)]
        return {"span_or": {"clauses": spans}}


def match_clause(
    expression: Expression, index_format: IndexFormat = NEWEST_FORMAT, subject_id: str = ""
) -> Json:
    """With a subject, `tone:` is the tone toward it."""
    return _Matcher(index_format, subject_id).clause(expression)


def pooled(alternatives: list[Json]) -> list[Json]:
    """Many keywords of one pair each as one clause, which the engine reads several times faster."""
    pairs, others = [], []
    for each in alternatives:
        needle = each.get("match_phrase", {}).get("text_pairs", "")
        if len(needle) == 2:
            pairs.append(needle)
        else:
            others.append(each)
    return [{"terms": {"text_pairs": pairs}}, *others] if len(pairs) > _FEW_PAIRS else alternatives


def require_fields(expression: Expression, snapshot: Snapshot) -> None:
    """Raise if an index that awaits its upgrade would give only some of the hits."""
    for leaf, _ in leaves(expression):
        if isinstance(leaf, InField) and leaf.field == "tone":
            snapshot.require("tones", "The field tone")
        keywords = keywords_in(leaf)
        if any(each.body_only for each in keywords):
            snapshot.require("readings", "The field content")
        if isinstance(leaf, Near):
            if any(each.title_only for each in keywords):
                snapshot.require("readings", "NEAR in the title")
            if any(len(format1_fenced(each.text)) == 1 for each in keywords):
                snapshot.require("readings", "NEAR beside a single character")


def _holding(needle: str, keyword: Keyword) -> Json:
    field = "title" if keyword.title_only else "text"
    if len(needle) > 1:
        phrase = {"match_phrase": {f"{field}_pairs": needle}}
        return _span(needle, keyword) if keyword.body_only else phrase
    anywhere = {"term": {f"{field}_characters": needle}}
    if keyword.body_only:
        return {
            "bool": {"filter": anywhere, "must_not": {"term": {"title_only_characters": needle}}}
        }
    return anywhere


def _span(needle: str, keyword: Keyword) -> Json:
    """Covers one position for each of the needle's characters."""
    span: Json = {"span_multi": {"match": {"prefix": {"text_pairs": needle}}}}
    if pairs := [_pair(needle[at : at + 2]) for at in range(len(needle) - 1)]:
        last = {"span_gap": {"text_pairs": 1}}
        span = {"span_near": {"clauses": [*pairs, last], "slop": 0, "in_order": True}}
    in_body = {"span_not": {"include": span, "exclude": _pair(TITLE_END), "post": _LONGEST_TITLE}}
    if keyword.title_only:
        return {"span_not": {"include": span, "exclude": in_body}}
    return in_body if keyword.body_only else span


def _pair(characters: str) -> Json:
    return {"span_term": {"text_pairs": characters}}


TITLE_WEIGHT = 2.0
# Engines allow 1,024 clauses, and matching may need 500 of them.
_MAX_RANKING_WORDS = 64
_MAX_TITLE_BONUSES = 16
# More keywords than that may match nearly everything, and each word would score all of it.
_WORDS_OF_A_WIDE_QUERY = 16

BY_ENGAGEMENT: Json = {"function_score": {"field_value_factor": {"field": "engagement"}}}


def relevance_clauses(
    expression: Expression,
    segmenter: Segmenter,
    bm25_scale: float = 1.0,
    index_format: IndexFormat = NEWEST_FORMAT,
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
