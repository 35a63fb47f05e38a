"""Flagging a monitor's stories, noting on them and assigning them."""

import secrets
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from corpus.errors import InputError, NotFound
from engine.records import Records
from engine.snapshots import Snapshot
from search.access.callers import Caller
from search.access.users import find_user
from search.monitors.saved import find_monitor
from search.query.criteria import Flag
from search.query.flags import Act, StoredAct, Triage, flags_of, stories_by_id
from search.service import Service

MAX_STORIES = 100
MAX_NOTE_CHARS = 2_000

# An act outlasts the deletion of all but one of them.
_COPIES_NAMED = 10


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
        raise InputError("Give a flag, a note or an assignee.")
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
        story_of, before = stories_by_id(snapshot, asked.ids), flags_of(snapshot, monitor.id)
        if missing := [each for each in asked.ids if each not in story_of]:
            raise NotFound(f"There is no article with the id {missing[0]!r}.")
        records = [
            StoredAct(
                id=secrets.token_hex(10),
                monitor_id=monitor.id,
                # A story's acts name the same articles, so that a split keeps them together.
                article_ids=before.article_ids.get(story) or _to_name(snapshot, story, article_id),
                act=change,
            )
            for story, article_id in {story: id_ for id_, story in story_of.items()}.items()
            if (change := _change(before.of(story), act))
        ]
        Records(service.store, StoredAct).put(*records)
        after = flags_of(snapshot, monitor.id)
        return {article_id: after.of(story) for article_id, story in story_of.items()}

    return service.snapshots.read_latest(record)


def _change(triage: Triage, act: Act) -> Act | None:
    last_note = [(each.by, each.note) for each in triage.notes[-1:]]
    changes = {
        "flag": None if act.flag == triage.flag else act.flag,
        "assignee": None if act.assignee == triage.assignee else act.assignee,
        "note": None if (act.by, act.note) in last_note else act.note,
    }
    return act.model_copy(update=changes) if set(changes.values()) != {None} else None


def _to_name(snapshot: Snapshot, story: int, shown: str) -> tuple[str, ...]:
    # The newest are the last that retention deletes.
    copies = {"size": _COPIES_NAMED, "query": {"term": {"story": story}}, "sort": ["newest"]}
    hits = snapshot.search(copies | {"_source": False})["hits"]["hits"]
    return tuple(dict.fromkeys([shown, *(hit["_id"] for hit in hits)]))
