"""Adding, changing and removing subjects.

Each takes a write turn, so no article is stored meanwhile under the names that held before.
"""

import secrets
from collections.abc import Iterable

from corpus.errors import InputError, OverLimit
from corpus.mentions import Names
from corpus.text.folding import fold_typed
from corpus.text.searchable import name_form
from engine.editing import UNREAD, AsRead
from engine.records import Records, remove_matching
from engine.store import Store
from indexer.subjects.records import (
    MAX_SUBJECTS,
    MentionCorrection,
    Subject,
    find_subject,
    list_subjects,
)
from indexer.writing.turns import write_turn
from phrases import say

# Every name is a clause of one query, of which the engine allows only so many.
MAX_ALIASES = 100
MAX_EXCLUDED = 200
MAX_NAME_CHARS = 100


def checked(names: Names) -> Names:
    """Without blank lines, stray spaces or repeated spellings."""
    if not _distinct([names.name]):
        raise InputError(say("subject_error.no_name"))
    name, *aliases = (spellings := _distinct([names.name, *names.aliases])).values()
    excluded = _distinct(names.excluded)
    if len(aliases) > MAX_ALIASES or len(excluded) > MAX_EXCLUDED:
        raise OverLimit(say("subject_error.long_list", aliases=MAX_ALIASES, phrases=MAX_EXCLUDED))
    for form, spelling in spellings.items():
        if sum(map(str.isalnum, form)) < 2:
            raise InputError(say("subject_error.short_name", name=spelling))
        if form in excluded:
            raise InputError(say("subject_error.excludes_name", name=spelling))
    return Names(name, tuple(aliases), tuple(excluded.values()))


def add_subject(store: Store, names: Names) -> Subject:
    """Gives the subject that has just these names already, since a request can arrive twice."""
    names = checked(names)
    with write_turn(store) as writer:
        stored = list_subjects(store)
        if same := next((each for each in stored if each.names == names), None):
            return same
        if len(stored) >= MAX_SUBJECTS:
            raise OverLimit(say("subject_error.too_many", limit=MAX_SUBJECTS))
        subject = Subject(id=secrets.token_hex(6), turn=writer.turn, **vars(names))
        writer.confirm_sole_writer()
        Records(store, Subject).put(subject)
    return subject


def change_subject(
    store: Store, subject_id: str, names: Names, as_read: AsRead = UNREAD
) -> Subject:
    names = checked(names)
    with write_turn(store) as writer:
        stored = find_subject(store, subject_id)
        changed = as_read.guarding(lambda old: old.but(turn=writer.turn, **vars(names)))(stored)
        if names == stored.names:
            return stored
        writer.confirm_sole_writer()
        Records(store, Subject).put(changed)
    return changed


def remove_subject(store: Store, subject_id: str) -> None:
    """With its corrections. Its stamps are ignored, and go when an article is rewritten."""
    with write_turn(store) as writer:
        find_subject(store, subject_id)
        writer.confirm_sole_writer()
        Records(store, Subject).remove(subject_id)
        remove_matching(store, MentionCorrection.KIND, {"term": {"subject": subject_id}})


def _distinct(texts: Iterable[str]) -> dict[str, str]:
    """The first spelling of each, by what its spellings have in common."""
    spellings: dict[str, str] = {}
    for text in (" ".join(each.split()) for each in texts):
        if len(text) > MAX_NAME_CHARS:
            raise OverLimit(say("subject_error.long_name", name=text[:20], limit=MAX_NAME_CHARS))
        if form := name_form(fold_typed(text)):
            spellings.setdefault(form, text)
    return spellings
