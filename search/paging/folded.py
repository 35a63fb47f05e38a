"""The articles that one result of a search stands for."""

from pydantic import BaseModel, Field

from corpus.errors import NotFound
from phrases import say
from search.paging.counting import greedy_pass
from search.paging.cursor import cursor_at, place_in
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import FOLDED_FIELD, Result
from search.paging.ranking import Position, Ranking
from search.paging.results import MAX_PAGE_SIZE, on_latest
from search.query.criteria import Search
from search.service import Service


class Folded(BaseModel):
    hits: list[SearchHit] = Field(
        description="100 at a time, earliest first, the result among them."
    )
    total: int = Field(description="The result's `copies`.")
    next_cursor: str | None = None


def folded_into(service: Service, search: Search, article_id: str, cursor: str = "") -> Folded:
    after = Position(0.0, *place_in(cursor, article_id)) if cursor else None
    field = FOLDED_FIELD[search.dedup]
    index = service.store.index("articles")
    found = service.store.engine.get(index, [article_id], [field]) if article_id else {}
    if not found:
        raise NotFound(say("article_error.missing", id=article_id))
    value = found[article_id][field]

    def read(ranking: Ranking) -> Folded:
        values = _simhashes_kept_by(value, ranking) if search.dedup == "simhash" else [value]
        only = [{"terms": {field: values}}]
        by_age = ranking.changed(sort="oldest")
        found_hits = by_age.hits(MAX_PAGE_SIZE + 1, after, only=only)
        hits, has_next = found_hits[:MAX_PAGE_SIZE], len(found_hits) > MAX_PAGE_SIZE
        return Folded(
            hits=[hit_of(Result(hit, 1), by_age.highlighter, by_age) for hit in hits],
            total=by_age.total(only),
            next_cursor=cursor_at(hits[-1].position[1:], article_id) if has_next else None,
        )

    return on_latest(service, search, read)


def _simhashes_kept_by(simhash: str, ranking: Ranking) -> list[str]:
    ranked, keepers = greedy_pass(ranking)
    pairs = zip(ranked, keepers, strict=True)
    return list({simhash} | {twin for twin, keeper in pairs if ranked[keeper] == simhash})
