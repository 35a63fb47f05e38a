"""What analysts did with a monitor's stories, resolved to the stories of one snapshot.

Each act is a record that is only ever added, so two people who edit at once lose nothing.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Self

from more_itertools import chunked
from pydantic import BaseModel, Field

from engine.connection import Json
from engine.records import Record, Records
from engine.snapshots import Snapshot
from search.query.criteria import Flag, Search

_AT_ONCE = 10_000


class Act(BaseModel):
    """What it leaves null, it did not change."""

    at: datetime
    by: str
    flag: Flag | None = None
    assignee: str | None = Field(default=None, description="Empty: to nobody.")
    note: str | None = None


class StoredAct(Record):
    KIND = "flags"

    monitor_id: str
    article_ids: tuple[str, ...]
    """It is about the story of the first of these that still exists."""
    act: Act


class Triage(BaseModel):
    flag: Flag = "none"
    assignee: str = ""
    history: list[Act] = Field(default=[], description="Oldest first, with the notes.")

    @classmethod
    def of(cls, history: Sequence[Act]) -> Self:
        flags = [act.flag for act in history if act.flag]
        assignees = [act.assignee for act in history if act.assignee is not None]
        return cls(
            flag=flags[-1] if flags else "none",
            assignee=assignees[-1] if assignees else "",
            history=list(history),
        )

    @property
    def notes(self) -> list[Act]:
        return [act for act in self.history if act.note]


@dataclass(frozen=True)
class Flags:
    triage: Mapping[int, Triage]
    """By story."""
    article_ids: Mapping[int, tuple[str, ...]]
    """The articles that the story's last act named."""

    def of(self, story: int) -> Triage:
        return self.triage.get(story) or Triage()

    def clause(self, search: Search) -> Json:
        """Irrelevant stories are left out, unless they are asked for."""

        def is_wanted(triage: Triage) -> bool:
            by_flag = triage.flag in search.flag if search.flag else triage.flag != "irrelevant"
            return by_flag and search.assignee in ("", triage.assignee)

        # Most stories have no record, so the clause lists those that differ from them.
        wants_untouched = is_wanted(Triage())
        others = [
            story for story, triage in self.triage.items() if is_wanted(triage) != wants_untouched
        ]
        terms = [{"terms": {"story": some}} for some in chunked(others, _AT_ONCE)]
        if wants_untouched:
            return {"bool": {"must_not": terms}}
        return {"bool": {"should": [{"match_none": {}}, *terms]}}


def flags_of(snapshot: Snapshot, monitor_id: str) -> Flags:
    acts = Records(snapshot.store, StoredAct).count({"term": {"monitor_id": monitor_id}})
    return _resolved(snapshot, monitor_id, acts) if acts else Flags({}, {})


@lru_cache(maxsize=8)
def _resolved(snapshot: Snapshot, monitor_id: str, _acts: int) -> Flags:
    """Acts are only added, so their number tells whether an earlier answer still holds."""
    records = Records(snapshot.store, StoredAct).holding("monitor_id", [monitor_id])
    story_of = stories_by_id(snapshot, [each.article_ids[0] for each in records])
    orphans = (each for each in records if each.article_ids[0] not in story_of)
    story_of |= stories_by_id(snapshot, [id_ for each in orphans for id_ in each.article_ids])
    histories: defaultdict[int, list[Act]] = defaultdict(list)
    named = {}
    for record in sorted(records, key=lambda each: (each.act.at, each.id)):
        if stories := [story_of[id_] for id_ in record.article_ids if id_ in story_of]:
            histories[stories[0]].append(record.act)
            named[stories[0]] = record.article_ids
    return Flags({story: Triage.of(acts) for story, acts in histories.items()}, named)


def stories_by_id(snapshot: Snapshot, article_ids: Sequence[str]) -> dict[str, int]:
    stories: dict[str, int] = {}
    for ids in chunked(sorted(set(article_ids)), _AT_ONCE):
        fields = {"stored_fields": "_none_", "docvalue_fields": ["id", "story"]}
        answer = snapshot.search({"size": len(ids), "query": {"terms": {"id": ids}}, **fields})
        stories |= {h["fields"]["id"][0]: h["fields"]["story"][0] for h in answer["hits"]["hits"]}
    return stories
