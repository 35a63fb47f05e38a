"""Trending by the hour with one half-life, and bookmarks without pages."""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from more_itertools import chunked

from corpus.document import StoredArticle
from engine.store import Store
from recommend.bookmarks import bookmark_page
from recommend.catalogue import MAX_TERMS
from recommend.settings import RecommendSettings
from recommend.trending import HOUR

T = TypeVar("T")
ARTICLES_AN_HOUR = 50


def bookmarks_of(store: Store, user_id: str) -> list[StoredArticle]:
    return bookmark_page(store, user_id).articles


def first_hour(now: int) -> int:
    return now - now % HOUR - 72 * HOUR


def heat_of(
    readers_by_hour: Mapping[int, Mapping[str, int]],
    now: int,
    settings: RecommendSettings,
    earlier: Mapping[str, float] | None = None,
) -> dict[str, float]:
    heat = dict(earlier or {})
    for hour, readers in sorted(readers_by_hour.items()):
        weight = 0.5 ** ((now - hour) // HOUR / settings.trending_half_life_hours)
        for article_id, count in readers.items():
            heat[article_id] = heat.get(article_id, 0) + weight * count
    return heat


def in_batches(values: Collection[T]) -> Iterator[list[T]]:
    return chunked(values, MAX_TERMS)
