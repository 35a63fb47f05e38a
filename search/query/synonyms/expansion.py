"""Putting a keyword's synonyms beside it, when a query runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from pydantic import BaseModel, Field

from corpus.text.folding import fold, fold_typed
from engine.errors import EngineRejected
from engine.snapshots import Snapshot
from engine.store import Store
from search.query.expressions import Expression, Keyword, keywords_in, leaves, with_keywords
from search.query.fields import FIELDS
from search.query.synonyms.sets import SynonymSet, key_of, last_change, sets_after
from search.query.tokens import tokens_of

Thesaurus = Mapping[str, list[dict[str, str]]]
"""For a word's key, the sets that hold it, each as its words by their keys."""


class Expansion(BaseModel):
    keyword: str
    synonyms: list[str] = Field(description="Also searched for, or also excluded.")


def expanded(expression: Expression, snapshot: Snapshot) -> tuple[Expression, list[Expansion]]:
    keywords = (each for leaf, _ in leaves(expression) for each in keywords_in(leaf))
    if all(keyword.verbatim for keyword in keywords):
        return expression, []
    if not (thesaurus := thesaurus_on(snapshot)):
        return expression, []
    expansions: dict[str, Expansion] = {}

    def with_synonyms(keyword: Keyword) -> tuple[Keyword, ...]:
        own = key_of(keyword.text)
        sets = [] if keyword.verbatim else thesaurus.get(own, [])
        others = {key: word for words in sets for key, word in words.items() if key != own}
        if others:
            expansions.setdefault(
                own, Expansion(keyword=keyword.typed, synonyms=[*others.values()])
            )
        return keyword, *(
            replace(keyword, text=fold_typed(word), typed=word) for word in others.values()
        )

    return with_keywords(expression, with_synonyms), list(expansions.values())


def without_synonyms(query: str, expansions: Sequence[Expansion]) -> str:
    """The query with those keywords in quotes."""
    keys = {key_of(each.keyword) for each in expansions}
    for token in reversed(list(tokens_of(query))):
        name, colon, value = fold(token).partition(":")
        at = len(name + colon) if FIELDS.get(name) == "content" and value else 0
        if token.type == "_LOOSELY":
            query = query[: token.start_pos] + query[token.end_pos :]
        elif token.type == "KEYWORD" and key_of(token[at:]) in keys:
            query = f'{query[: token.start_pos]}{token[:at]}"{token[at:]}"{query[token.end_pos :]}'
    return query


def thesaurus_on(snapshot: Snapshot) -> Thesaurus:
    return _thesaurus(snapshot.store, *_edition(snapshot.store, snapshot.turn, snapshot.last_ended))


@lru_cache(maxsize=256)
def _edition(store: Store, _finished: int, ended: int) -> tuple[int, tuple[int, float]]:
    return last_change(store, ended), _contents(store)


def _contents(store: Store) -> tuple[int, float]:
    """Differs after a restore, which is no listed change. A search makes no index."""
    body = {"size": 0, "track_total_hits": True, "aggs": {"last": {"max": {"field": "turn"}}}}
    try:
        answer = store.engine.search(store.alias(SynonymSet.KIND), body)
    except EngineRejected as error:
        if error.status != 404:
            raise
        return 0, 0
    return answer["hits"]["total"]["value"], answer["aggregations"]["last"]["value"]


@lru_cache(maxsize=4)
def _thesaurus(store: Store, change: int, _contents: tuple[int, float]) -> Thesaurus:
    thesaurus: dict[str, list[dict[str, str]]] = {}
    for each in sets_after(store, change):
        words = {key_of(word): word for word in each}
        for key in words:
            thesaurus.setdefault(key, []).append(words)
    return thesaurus
