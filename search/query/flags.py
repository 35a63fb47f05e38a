"""What analysts did with a monitor's stories, resolved to the stories of one snapshot."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from more_itertools import chunked
from pydantic import BaseModel, Field

from engine.connection import Json
from engine.records import Records
from engine.snapshots import Snapshot
from engine.store import Store
from indexer.stories.flags import Act, Flag, StoredAct
from search.query.criteria import Search

_AT_ONCE = 10_000
# Among flags that were set unaware of each other: before a merge, or by two people at once.
_PRECEDENCE: tuple[Flag, ...] = ("important", "handled", "none", "irrelevant")


class Triage(BaseModel):
    flag: Flag = "none"
    assignee: str = ""
    history: list[Act] = Field(default=[], description="Oldest first, with the notes.")

    @classmethod
    def of(cls, records: Sequence[StoredAct]) -> Self:
        """From a story's records, oldest first."""
        history = list({each.act.id: each.act for each in records}.values())
        replaced = _replaced(records)
        flags = [act.flag for act in history if act.flag and act.id not in replaced]
        assignees = [act.assignee for act in history if act.assignee is not None]
        return cls(
            flag=min(flags, key=_PRECEDENCE.index, default="none"),
            assignee=assignees[-1] if assignees else "",
            history=history,
        )

    @property
    def notes(self) -> list[Act]:
        return [act for act in self.history if act.note]

    def suits(self, search: Search) -> bool:
        """Irrelevant stories are left out, unless they are asked for."""
        by_flag = self.flag in search.flag if search.flag else self.flag != "irrelevant"
        return by_flag and search.assignee in ("", self.assignee)


def _replaced(records: Sequence[StoredAct]) -> set[str]:
    """The acts whose flags were changed later. In format 2, a story's acts had the same names."""
    replaced = {act_id for each in records for act_id in each.replaces or ()}
    last: dict[tuple[str, ...], str] = {}
    for record in records:
        if record.act.flag and record.replaces is None:
            if (earlier := last.get(record.article_ids)) and earlier != record.act.id:
                replaced.add(earlier)
            last[record.article_ids] = record.act.id
    return replaced


@dataclass(frozen=True)
class Flags:
    triage: Mapping[int, Triage]
    """By story."""
    article_ids: Mapping[int, str]
    """One of each story."""

    def of(self, story: int) -> Triage:
        return self.triage.get(story) or Triage()

    def clause(self, search: Search) -> Json:
        # Most stories have no record, so the clause lists those that differ from them.
        wants_untouched = Triage().suits(search)
        others = [
            story for story, each in self.triage.items() if each.suits(search) != wants_untouched
        ]
        terms = [{"terms": {"story": some}} for some in chunked(others, _AT_ONCE)]
        if wants_untouched:
            return {"bool": {"must_not": terms}}
        return {"bool": {"should": [{"match_none": {}}, *terms]}}


def monitors_with_flags(store: Store, monitor_ids: Collection[str]) -> set[str]:
    if not (monitor_ids and store.is_used(StoredAct.KIND)):
        return set()
    listing = {"terms": {"field": "monitor_id", "size": len(monitor_ids)}}
    body = {"size": 0, "query": {"terms": {"monitor_id": [*monitor_ids]}}, "aggs": {"all": listing}}
    answer = store.engine.search(store.index(StoredAct.KIND), body)
    return {bucket["key"] for bucket in answer["aggregations"]["all"]["buckets"]}


def flags_of(snapshot: Snapshot, monitor_id: str) -> Flags:
    records, its_own = Records(snapshot.store, StoredAct), {"term": {"monitor_id": monitor_id}}
    if not (acts := records.count(its_own)):
        return Flags({}, {})
    last_edited = records.page([{"edited_in": "desc"}], size=1, query=its_own)
    return _resolved(snapshot, monitor_id, acts, *(each.edited_in for each in last_edited))


@lru_cache(maxsize=8)
def _resolved(snapshot: Snapshot, monitor_id: str, *_version: int | None) -> Flags:
    """The number of acts and the last edit tell whether an earlier answer still holds."""
    records = Records(snapshot.store, StoredAct).holding("monitor_id", [monitor_id])
    story_of = stories_by_id(snapshot, [each.article_ids[0] for each in records])
    orphans = (each for each in records if each.article_ids[0] not in story_of)
    story_of |= stories_by_id(snapshot, [id_ for each in orphans for id_ in each.article_ids])
    histories: defaultdict[int, list[StoredAct]] = defaultdict(list)
    holders = {}
    for record in sorted(records, key=lambda each: (each.act.at, each.id)):
        if holder := next((id_ for id_ in record.article_ids if id_ in story_of), None):
            histories[story_of[holder]].append(record)
            holders[story_of[holder]] = holder
    return Flags({story: Triage.of(acts) for story, acts in histories.items()}, holders)


def stories_by_id(snapshot: Snapshot, article_ids: Sequence[str]) -> dict[str, int]:
    stories: dict[str, int] = {}
    for ids in chunked(sorted(set(article_ids)), _AT_ONCE):
        fields = {"stored_fields": "_none_", "docvalue_fields": ["id", "story"]}
        answer = snapshot.search({"size": len(ids), "query": {"terms": {"id": ids}}, **fields})
        stories |= {h["fields"]["id"][0]: h["fields"]["story"][0] for h in answer["hits"]["hits"]}
    return stories
