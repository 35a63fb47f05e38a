"""The leaves of a query as engine clauses, on the fields of `corpus.searchable`."""

import re

from corpus.article import MAX_TITLE_CHARS
from corpus.format1 import format1_fenced
from corpus.matching import TITLE_END, readings
from corpus.regional import respelled
from corpus.searchable import label_term
from corpus.tone.labels import tone_named
from engine.connection import Json
from search.query.expressions import InField, Keyword, Leaf, Near, keywords_in

# With a fence after every character. The index keeps a text's two readings further apart.
_LONGEST_TITLE = 2 * MAX_TITLE_CHARS + 2
# Clauses of their own can skip ahead, which suits a narrow filter beside them.
_FEW_PAIRS = 64


def alternatives_for(leaf: Leaf, index_format: int) -> list[Json]:
    """Clauses of which an article must satisfy one."""
    if isinstance(leaf, Keyword):
        return [_holding(needle, leaf) for needle in _needles(leaf, index_format)]
    if isinstance(leaf, Near):
        sides = [_any_span(side, index_format) for side in (leaf.left, leaf.right)]
        return [{"span_near": {"clauses": sides, "slop": leaf.distance, "in_order": False}}]
    return _valued(leaf, index_format) + alternatives_for(leaf.literal, index_format)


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


def lacking_in_format1(leaf: Leaf) -> str | None:
    """The name of what it asks for that such an index cannot answer in full."""
    if isinstance(leaf, InField) and leaf.field == "tone":
        return "The field tone"
    keywords = keywords_in(leaf)
    if any(each.body_only for each in keywords):
        return "The field content"
    if isinstance(leaf, Near) and any(each.title_only for each in keywords):
        return "NEAR in the title"
    if isinstance(leaf, Near) and any(len(format1_fenced(each.text)) == 1 for each in keywords):
        return "NEAR beside a single character"
    return None


def _needles(keyword: Keyword, index_format: int) -> list[str]:
    if index_format > 1:
        return list(readings(keyword.text))
    spellings = {keyword.text, respelled(keyword.text) if keyword.text[1:] else keyword.text}
    return sorted(map(format1_fenced, spellings))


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


def _valued(term: InField, index_format: int) -> list[Json]:
    if term.field == "content":
        return alternatives_for(term.value, index_format)
    if term.field == "tone":
        return [{"term": {"tone": tone_named(term.value.text)}}]
    field, name = "labels", label_term(term.field, term.value.text)
    if index_format == 1:
        field, name = "tags" if term.field == "tag" else term.field, term.value.typed
    options = {"value": name, "case_insensitive": index_format == 1}
    if "*" not in name:
        return [{"term": {field: options}}]
    return [{"wildcard": {field: options | {"value": re.sub(r"[?\\]", r"\\\g<0>", name)}}}]


def _any_span(keywords: tuple[Keyword, ...], index_format: int) -> Json:
    spans = [_span(needle, each) for each in keywords for needle in _needles(each, index_format)]
    return {"span_or": {"clauses": spans}}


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
