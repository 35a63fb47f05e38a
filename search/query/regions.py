"""Regions as an engine clause on the pairs of characters that every article has."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from corpus.errors import InputError
from corpus.regions import Wording, region_named, wordings_of
from engine.connection import Json
from phrases import say

# Engines allow 1,024, and the query needs some.
_MAX_CLAUSES = 800


def region_clause(names: Iterable[str]) -> Json:
    """The articles whose text names any of these regions, or a place in one."""
    wordings = dict.fromkeys(each for name in names for each in wordings_of(region_named(name)))
    if sum(map(_clauses_for, wordings)) > _MAX_CLAUSES:
        raise InputError(say("region_error.too_many"))
    plain = [each.phrase for each in wordings if not (each.not_inside or each.not_with)]
    guarded = [_guarded(each) for each in wordings if each.not_inside or each.not_with]
    return {"bool": {"should": [*_any_of(plain), *guarded]}}


def _clauses_for(wording: Wording) -> int:
    if wording.not_inside:
        return sum(len(phrase) - 1 for phrase in (wording.phrase, *wording.not_inside))
    return (len(wording.phrase) > 2) + bool(wording.not_with)


def _any_of(phrases: Sequence[str]) -> list[Json]:
    """Most names are one pair, and those make one clause together."""
    pairs = [each for each in phrases if len(each) == 2]
    longer = [{"match_phrase": {"text_pairs": each}} for each in phrases if len(each) > 2]
    return [{"terms": {"text_pairs": pairs}}, *longer] if pairs else longer


def _guarded(wording: Wording) -> Json:
    [named] = _any_of([wording.phrase])
    if wording.not_inside:
        longer = {"span_or": {"clauses": [*map(_span, wording.not_inside)]}}
        named = {"span_not": {"include": _span(wording.phrase), "exclude": longer}}
    return {"bool": {"filter": named, "must_not": _any_of(wording.not_with)}}


def _span(phrase: str) -> Json:
    pairs = [{"span_term": {"text_pairs": one + other}} for one, other in pairwise(phrase)]
    return {"span_near": {"clauses": pairs, "slop": 0, "in_order": True}} if pairs[1:] else pairs[0]
