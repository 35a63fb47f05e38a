"""Flags, notes and assignees of a monitor's stories, which retention then leaves alone."""

import secrets
from collections.abc import Collection
from datetime import datetime
from typing import Annotated

from more_itertools import chunked
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from accounts.callers import Caller
from accounts.users import find_user
from corpus.errors import InputError, NotFound
from engine.records import Records
from engine.snapshots import Snapshot, SnapshotPool
from engine.store import Store
from indexer.stories.flags import MAX_NAMED, Act, Flag, StoredAct
from monitoring.monitors import find_monitor
from phrases import say
from search.paging.ranking import WINDOW
from search.query.flags import Triage, flags_of, stories_by_id
from search.service import Service

MAX_STORIES = 100
MAX_NOTE_CHARS = 2_000


class Flagging(BaseModel):
    """What is left out stays as it was."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ids: list[str] = Field(
        min_length=1, max_length=MAX_STORIES, description="An article of each story."
    )
    flag: Flag | None = Field(default=None, description="`none` takes the flag off.")
    assignee: Annotated[str, StringConstraints(strip_whitespace=True, max_length=64)] | None = (
        Field(
            default=None,
            description="A user's name, or any name while there are no users. Empty: nobody.",
        )
    )
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NOTE_CHARS)] = ""


def flag_stories(
    service: Service, monitor_id: str, caller: Caller, asked: Flagging
) -> dict[str, Triage]:
    """Returns how each article's story stands now. What would change nothing is not recorded."""
    monitor, assignee = find_monitor(service, monitor_id), asked.assignee
    if asked.flag is None and assignee is None and not asked.note:
        raise InputError(say("monitor_error.empty_act"))
    if assignee and service.door.has_users():
        assignee = find_user(service.store, assignee).name
    act = Act(
        at=datetime.now(service.zone),
        by=caller.name,
        flag=asked.flag,
        assignee=assignee,
        note=asked.note or None,
    )

    def record(snapshot: Snapshot) -> dict[str, Triage]:
        story_of, before = _stories_of(snapshot, asked.ids), flags_of(snapshot, monitor.id)
        records = [
            StoredAct(
                id=secrets.token_hex(10),
                monitor_id=monitor.id,
                article_ids=_to_name(snapshot, story, article_id),
                act=change,
                replaces=tuple(each.id for each in before.of(story).history if each.flag)
                if change.flag
                else (),
            )
            for story, article_id in {story: id_ for id_, story in story_of.items()}.items()
            if (change := _change(before.of(story), act))
        ]
        Records(service.store, StoredAct).put(*records)
        after = flags_of(snapshot, monitor.id)
        return {article_id: after.of(story) for article_id, story in story_of.items()}

    return service.snapshots.read_latest(record)


def triage_of(service: Service, monitor_id: str, article_id: str) -> Triage:
    def read(snapshot: Snapshot) -> Triage:
        return flags_of(snapshot, monitor_id).of(_stories_of(snapshot, [article_id])[article_id])

    return service.snapshots.read_latest(read)


def _stories_of(snapshot: Snapshot, article_ids: list[str]) -> dict[str, int]:
    story_of = stories_by_id(snapshot, article_ids)
    if missing := [each for each in article_ids if each not in story_of]:
        raise NotFound(say("article_error.missing", id=missing[0]))
    return story_of


def _change(triage: Triage, act: Act) -> Act | None:
    last_note = [(each.by, each.note) for each in triage.notes[-1:]]
    changes = {
        "flag": None if act.flag == triage.flag else act.flag,
        "assignee": None if act.assignee == triage.assignee else act.assignee,
        "note": None if (act.by, act.note) in last_note else act.note,
    }
    return act.model_copy(update=changes) if set(changes.values()) != {None} else None


def _to_name(snapshot: Snapshot, story: int, shown: str) -> tuple[str, ...]:
    """The copies are for a delete that is under way, and so cannot hand this act over."""
    copies = {"size": MAX_NAMED - 1, "query": {"term": {"story": story}}, "sort": ["newest"]}
    hits = snapshot.search(copies | {"_source": False})["hits"]["hits"]
    return tuple(dict.fromkeys([shown, *(hit["_id"] for hit in hits)]))


class TriagedStories:
    """Asked before each batch is deleted, so a flag that is set during a long run counts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._acts_read = self._turn_read = 0
        self._one_of_each: list[str] = []
        """Articles, since a story's id can change meanwhile."""

    def articles_among(self, article_ids: Collection[str]) -> set[str]:
        records = Records(self._store, StoredAct)
        passed_on = {"range": {"inherited_in": {"gt": self._turn_read}}}
        if (acts := records.count()) != self._acts_read or records.count(passed_on):
            pool = SnapshotPool(self._store)
            self._turn_read, self._one_of_each = pool.read_latest(_one_of_each_story)
            self._acts_read = acts
        if not self._one_of_each:
            return set()
        index = self._store.index("articles")
        found = self._store.engine.get(index, list(article_ids), ["story"])
        triaged = self._triaged_among({each["story"] for each in found.values()})
        return {article_id for article_id, each in found.items() if each["story"] in triaged}

    def _triaged_among(self, stories: set[int]) -> set[int]:
        triaged: set[int] = set()
        for ids in chunked(self._one_of_each, WINDOW):
            both = [{"terms": {"id": ids}}, {"terms": {"story": list(stories)}}]
            body = {"size": len(ids), "query": {"bool": {"filter": both}}, "_source": ["story"]}
            hits = self._store.engine.search(self._store.index("articles"), body)["hits"]["hits"]
            triaged.update(hit["_source"]["story"] for hit in hits)
        return triaged


def _one_of_each_story(snapshot: Snapshot) -> tuple[int, list[str]]:
    article_of: dict[int, str] = {}
    for monitor_id in {each.monitor_id for each in Records(snapshot.store, StoredAct).find()}:
        flags = flags_of(snapshot, monitor_id)
        wanted = (story for story, triage in flags.triage.items() if _is_wanted(triage))
        article_of |= {story: flags.article_ids[story] for story in wanted}
    return snapshot.turn, list(article_of.values())


def _is_wanted(triage: Triage) -> bool:
    if triage.flag == "none":
        return bool(triage.assignee or triage.notes)
    return triage.flag != "irrelevant"
