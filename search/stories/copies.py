"""The articles of one story, earliest first: who published it first, and how far it went."""

from datetime import UTC, datetime, tzinfo

from pydantic import BaseModel, Field

from corpus.dates import latest_possible
from corpus.document import StoredArticle
from corpus.errors import NotFound
from corpus.outlets.credits import credited_origin
from corpus.reprints.sketch import Sketch, overlap, sketch_of
from engine.connection import Json
from engine.store import Store
from indexer.stories.lookups import story_of
from phrases import say
from search.analysis.overview import top_shares
from search.analysis.reach import OutletShare, Share, top_outlets
from search.analysis.span import dated, millis_of
from search.analysis.timeline import Timeline, timeline
from search.paging.cursor import cursor_at, place_in
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service
from search.stories.articles import find_article

_FIELDS = ("id", "title", "content", "source", "author", "url", "published_at", "date_only")


class Copy(BaseModel):
    id: str
    title: str
    headline: str = Field(description="The title, or the opening of a post that has none.")
    source: str | None
    credited: str | None = Field(default=None, description="The origin that its text credits.")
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
        credited=credited_origin(stored.article.content),
        story_id=stored.story_id,
        simhash=stored.simhash,
        overlap=round(overlap(sketch_of(stored.article), earliest), 3),
        simhash_distance=(int(stored.simhash, 16) ^ int(earliest_simhash, 16)).bit_count(),
    )


class Spread(BaseModel):
    story_id: str
    articles: int
    earliest: SearchHit
    first_copy_at: datetime | None = Field(description="The second article's time.")
    last_copy_at: datetime | None = Field(description="The latest dated article's time.")
    timeline: Timeline
    sources: list[Share]
    outlets: list[OutletShare] = []
    authors: list[Share] = []
    first_copy_date_only: bool = False
    last_copy_date_only: bool = False
    earliest_is_certain: bool = Field(
        default=True, description="False if another has the same time, or that date and no time."
    )


def spread_of(service: Service, article_id: str) -> Spread:
    story = Search(story_id=find_article(service, article_id).story_id, sort="oldest", dedup="off")

    def read(ranking: Ranking) -> Spread:
        articles = ranking.total()
        newest = ranking.changed(sort="newest")
        hits = [
            hit_of(Result(hit, articles), ranking.highlighter, ranking)
            for hit in (*ranking.hits(2, None), *newest.hits(1, None))
        ]
        if not hits:
            raise NotFound(say("story_error.changing"))
        return Spread(
            story_id=story.story_id,
            articles=articles,
            earliest=hits[0],
            first_copy_at=hits[1].published_at if articles > 1 else None,
            last_copy_at=hits[-1].published_at,
            timeline=timeline(ranking),
            sources=top_shares(ranking, "source"),
            outlets=top_outlets(ranking),
            authors=top_shares(ranking, "author"),
            first_copy_date_only=articles > 1 and hits[1].date_only,
            last_copy_date_only=hits[-1].date_only,
            earliest_is_certain=_is_alone_at_its_time(hits[0], ranking),
        )

    return on_latest(service, story, read)


def _is_alone_at_its_time(earliest: SearchHit, story: Ranking) -> bool:
    if earliest.published_at is None:
        return story.total() == 1
    latest = latest_possible(earliest.published_at, earliest.date_only)
    return story.total([dated(lte=millis_of(latest))]) == 1
