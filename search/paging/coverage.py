"""What an answer by subject leaves out: articles not judged yet, and mentions not listed."""

from functools import lru_cache
from typing import Annotated

import orjson
from pydantic import BaseModel, Field

from corpus.mentions import ROLES
from engine.snapshots import Snapshot
from indexer.subjects.records import Subject
from indexer.subjects.verdicts import VERDICTS, among
from search.paging.ranking import Ranking
from search.query.subjects import waiting_for


class LeftOut(BaseModel):
    """Articles that match but for the role of their mention. `role=` lists them."""

    passing: int
    other: int = Field(description="Homonyms: the name means something else there.")


def _is_none(value: object) -> bool:
    return value is None


Pending = Annotated[
    int | None,
    Field(
        exclude_if=_is_none,
        description="With a subject: articles still to be judged. Above 0, the answer is partial.",
    ),
]
Unlisted = Annotated[LeftOut | None, Field(exclude_if=_is_none, description="With a subject.")]


def pending_of(ranking: Ranking) -> int | None:
    """In the whole index, whatever the search's other filters."""
    focus = ranking.resolved.focus
    return pending_on(ranking.snapshot, focus.subject) if focus else None


def pending_on(snapshot: Snapshot, subject: Subject) -> int:
    return _count(snapshot, orjson.dumps(waiting_for(subject)))


def left_out_of(ranking: Ranking) -> LeftOut | None:
    if not (focus := ranking.resolved.focus):
        return None
    unlisted = VERDICTS - focus.listed
    by_role = {
        role: among(focus.subject.id, (each for each in unlisted if each.role == role))
        for role in LeftOut.model_fields
    }
    answer = ranking.changed(role=ROLES).aggregate({"roles": {"filters": {"filters": by_role}}})
    return LeftOut(**{role: each["doc_count"] for role, each in answer["roles"]["buckets"].items()})


@lru_cache(maxsize=256)
def _count(snapshot: Snapshot, query: bytes) -> int:
    """Remembered, or every search by subject would also cost one by its names."""
    body = {"size": 0, "track_total_hits": True, "query": orjson.loads(query)}
    return int(snapshot.search(body)["hits"]["total"]["value"])
