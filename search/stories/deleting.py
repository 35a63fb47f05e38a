"""Deleting a search's matches. They are counted first, and only what was counted is deleted.

The confirmation names the count's snapshot, so neither an article that has arrived since, nor a
changed synonym, nor the clock under an age such as 30d can widen it.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime

import xxhash
from pydantic import BaseModel, Field

from accounts.audit import Change
from corpus.errors import InputError
from engine.connection import Json
from indexer.writing.removing import ARTICLES_A_TURN, STAMPS, delete_unchanged
from phrases import say
from search.paging.hits import SearchHit, hit_of
from search.paging.pager import read_page
from search.paging.ranking import Ranking
from search.paging.results import on_latest
from search.query.criteria import ORDERING, Search
from search.query.doubts import warnings_about
from search.query.expressions import EVERYTHING
from search.query.synonyms.expansion import Expansion
from search.query.syntax import parse
from search.service import Service

_SAMPLE = 10
_NO_FILTERS = {"q", *ORDERING, "flags_of", "new_among", "timed"}
_NOT_AS_COUNTED = "That is not what was counted. Count again; nothing was deleted."
_CONFIRMATION = re.compile("([0-9a-f]{16})-([0-9]{1,10})-[0-9a-f]{16}")


class ToDelete(BaseModel):
    articles: int = Field(description="Every match. Copies that do not match are not among them.")
    sample: list[SearchHit] = Field(description="The newest ten.")
    confirmation: str = Field(description="Send it back with the same search to delete them.")
    expanded: list[Expansion] = Field(description="The keywords that took synonyms.")
    warnings: list[str] = Field(description="What was ignored, or taken as text.")


class Deleted(BaseModel):
    deleted: int
    counted: int = Field(description="The others were changed or deleted since the count.")


def is_everything(search: Search) -> bool:
    return parse(search.q) == EVERYTHING and not any(
        value.strip() if isinstance(value, str) else value
        for value in search.model_dump(exclude=_NO_FILTERS).values()
    )


def count_to_delete(service: Service, search: Search) -> ToDelete:
    _require_criteria(search)

    def counted(ranking: Ranking) -> ToDelete:
        results, _ = read_page(ranking, _SAMPLE, None, False)
        service.snapshots.find(ranking.snapshot.handle)  # Keeps it while the user decides.
        return ToDelete(
            articles=(articles := ranking.total()),
            sample=[hit_of(each, ranking.highlighter, ranking) for each in results],
            confirmation=_confirmation(ranking, articles),
            expanded=ranking.resolved.expansions,
            warnings=warnings_about(search.q),
        )

    return on_latest(service, _unfolded(search), counted)


def delete_counted(
    service: Service,
    search: Search,
    confirmation: str,
    change: Change,
    on_step: Callable[[int], None] = lambda _: None,
) -> Deleted:
    """Safe to repeat. Raises `SnapshotLost` if the count is too old."""
    _require_criteria(search)
    if not (parts := _CONFIRMATION.fullmatch(confirmation)):
        raise InputError(_NOT_AS_COUNTED)
    now = datetime.fromtimestamp(int(parts[2]), service.zone)
    ranking = Ranking.of(service.snapshots.find(parts[1]), _unfolded(search), now)
    counted, deleted = ranking.total(), 0
    if confirmation != _confirmation(ranking, counted):
        raise InputError(_NOT_AS_COUNTED)
    change.describe(**search.model_dump(exclude_defaults=True), articles=counted)
    for step in delete_unchanged(service.store, _matches(service, ranking)):
        deleted += step
        change.count(deleted=deleted)
        on_step(step)
    change.total(deleted=deleted)
    return Deleted(deleted=deleted, counted=counted)


def _require_criteria(search: Search) -> None:
    if is_everything(search):
        raise InputError(say("import_error.empty_deletion"))


def _matches(service: Service, ranking: Ranking) -> Iterator[Json]:
    body: Json = ranking.request(ARTICLES_A_TURN) | {"_source": STAMPS}
    while hits := service.snapshots.find(ranking.snapshot.handle).search(body)["hits"]["hits"]:
        yield from (hit["_source"] for hit in hits)
        body["search_after"] = hits[-1]["sort"]


def _unfolded(search: Search) -> Search:
    return search.model_copy(update={"sort": "newest", "dedup": "off"})


def _confirmation(ranking: Ranking, articles: int) -> str:
    """Flags are not in the snapshot, so a change of them ends it."""
    place = f"{ranking.snapshot.handle}-{int(ranking.now.timestamp())}"
    flagged = ranking.flags.clause(ranking.search) if ranking.flags else None
    counted = f"{place} {articles} {flagged} {ranking.search.model_dump_json()}"
    return f"{place}-{xxhash.xxh3_64_hexdigest(counted.encode())}"
