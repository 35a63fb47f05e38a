"""A person's corrections of tone, and the rule by which they reach articles.

A correction names articles, since story ids change. Of those that reach an article, the last wins.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from operator import attrgetter
from typing import Literal

from corpus.tone import Tone
from engine.connection import Json
from engine.records import Record, Records
from engine.store import Store
from indexer.lookups import lookup

Scope = Literal["article", "story"]

IS_NAMED = {"term": {"in_correction": True}}
IS_CORRECTED = {"term": {"tone_by": "person"}}


class Correction(Record):
    KIND = "corrections"

    tone: Tone
    scope: Scope
    """With `story`, it also reaches every article that shares a story with a named one."""
    articles: list[str]
    turn: int


class Reach:
    """The corrections that name some articles, given the story that each of those is in."""

    def __init__(self, store: Store, stories: Mapping[str, int]) -> None:
        self.corrections = Records(store, Correction).holding("articles", stories)
        self._by_article: dict[str, list[Correction]] = defaultdict(list)
        self._by_story: dict[int, list[Correction]] = defaultdict(list)
        for correction in self.corrections:
            named = stories.keys() & correction.articles
            for article_id in named:
                self._by_article[article_id].append(correction)
            if correction.scope == "story":
                for story in {stories[article_id] for article_id in named}:
                    self._by_story[story].append(correction)

    def names(self, article_id: str) -> bool:
        return article_id in self._by_article

    def of_story(self, story: int) -> Correction | None:
        return _last(self._by_story.get(story, ()))

    def of_article(self, article_id: str, story: int) -> Correction | None:
        return _last([*self._by_article.get(article_id, ()), *self._by_story.get(story, ())])


def reach_in_story(store: Store, story: int) -> Reach:
    named = named_articles(store, store.index("articles"), [story])
    return Reach(store, dict.fromkeys(named, story))


def named_articles(store: Store, index: str, stories: Collection[int]) -> dict[str, Json]:
    """Those articles of the stories that a correction names, by id."""
    found = lookup(store.engine, index, "story", stories, ["id", "story", "tone"], IS_NAMED)
    return {document["id"]: document for document in found}


def _last(corrections: Iterable[Correction]) -> Correction | None:
    return max(corrections, key=attrgetter("turn"), default=None)
