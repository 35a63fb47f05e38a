"""The articles of one story, earliest first, with how close each is to the earliest."""

from datetime import UTC, datetime, tzinfo

from pydantic import BaseModel, Field

from corpus.document import StoredArticle
from corpus.sketch import Sketch, overlap, sketch_of
from engine.connection import Json
from engine.store import Store
from indexer.stories import story_of
from search.paging.copy_cursor import cursor_at, place_in

_FIELDS = ("id", "title", "content", "source", "author", "url", "published_at", "date_only")


class Copy(BaseModel):
    id: str
    title: str
    headline: str = Field(description="The title, or the opening of a post that has none.")
    source: str | None
    author: str | None
    url: str | None
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")
    story_id: str
    simhash: str
    overlap: float = Field(description="The share of wording in common with the earliest, 0 to 1.")
    simhash_distance: int = Field(description="Bits that differ from the earliest's simhash.")


class Copies(BaseModel):
    hits: list[Copy]
    total: int
    has_next: bool
    next_cursor: str | None


def copies_of(
    store: Store, article_id: str, size: int = 20, cursor: str | None = None, zone: tzinfo = UTC
) -> Copies:
    """A page of the article's story, the article itself included."""
    index = store.index("articles")
    in_order = {
        "query": {"term": {"story": story_of(store, article_id)}},
        "sort": ["oldest", "key"],
        "_source": [*_FIELDS, "story", "simhash"],
    }
    resume = {"search_after": place_in(cursor, article_id)} if cursor else {}
    page = in_order | resume | {"size": size + 1, "track_total_hits": True}
    found = store.engine.search(index, page)["hits"]
    hits, has_next = found["hits"][:size], len(found["hits"]) > size
    head = store.engine.search(index, in_order | {"size": 1})["hits"]["hits"] if cursor else hits
    return Copies(
        hits=_compared(hits, (head or hits)[0], zone) if hits else [],
        total=found["total"]["value"],
        has_next=has_next,
        next_cursor=cursor_at(hits[-1]["sort"], article_id) if has_next else None,
    )


def _compared(hits: list[Json], earliest_hit: Json, zone: tzinfo) -> list[Copy]:
    earliest = StoredArticle.from_document(earliest_hit["_source"])
    sketch = sketch_of(earliest.article)
    copies = (StoredArticle.from_document(hit["_source"], zone) for hit in hits)
    return [_copy(stored, sketch, earliest.simhash, zone) for stored in copies]


def _copy(stored: StoredArticle, earliest: Sketch, earliest_simhash: str, zone: tzinfo) -> Copy:
    return Copy(
        **dict(stored.article.in_zone(zone)),
        headline=stored.article.headline,
        story_id=stored.story_id,
        simhash=stored.simhash,
        overlap=round(overlap(sketch_of(stored.article), earliest), 3),
        simhash_distance=(int(stored.simhash, 16) ^ int(earliest_simhash, 16)).bit_count(),
    )
