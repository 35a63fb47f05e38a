"""Editing and deleting a note, which only its author may do."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from accounts.callers import Caller
from corpus.errors import Forbidden, NotFound
from engine.editing import UNREAD, AsRead
from engine.records import Records
from indexer.stories.flags import Act, StoredAct
from indexer.writing.turns import write_turn
from monitoring.monitors import find_monitor
from monitoring.triage import MAX_NOTE_CHARS
from phrases import say
from search.service import Service


class NoteText(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    note: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NOTE_CHARS)
    ]


def edit_note(
    service: Service,
    monitor_id: str,
    note_id: str,
    caller: Caller,
    asked: NoteText,
    as_read: AsRead = UNREAD,
) -> Act:
    return _rewrite(service, monitor_id, note_id, caller, asked.note, as_read)


def delete_note(service: Service, monitor_id: str, note_id: str, caller: Caller) -> None:
    """Erases its text. A flag or an assignee that came with it stays. Safe to repeat."""
    _rewrite(service, monitor_id, note_id, caller, None, UNREAD)


def _rewrite(
    service: Service,
    monitor_id: str,
    note_id: str,
    caller: Caller,
    text: str | None,
    as_read: AsRead,
) -> Act:
    monitor, records = find_monitor(service, monitor_id), Records(service.store, StoredAct)
    # Under the lease, or a writer that hands the act over could put the old text back.
    with write_turn(service.store) as writer:
        found = records.get(note_id)
        act = found.act if found and found.monitor_id == monitor.id else None
        if not (act and (act.note or (act.edited_at and not text))):
            raise NotFound(say("monitor_error.no_note", id=note_id))
        if act.by != caller.name:
            raise Forbidden(say("monitor_error.anothers_note"))
        as_read.check(act.editable(), {"note": text}, act.version)
        if text != act.note:
            act = act.model_copy(update={"note": text, "edited_at": datetime.now(service.zone)})
        outdated = [each for each in records.find({"prefix": {"id": act.id}}) if each.act != act]
        if outdated:
            writer.confirm_sole_writer()
            records.put(*(each.but(act=act, edited_in=writer.turn) for each in outdated))
        return act
