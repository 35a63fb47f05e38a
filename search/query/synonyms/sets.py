"""The stored sets, and changing them.

A change takes a write turn, so every process sees it in its next snapshot without asking on each
search. It first sets the present sets aside, for the walks that began before it.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel, Field

from corpus.errors import InputError, NotFound
from corpus.text.folding import fold_typed
from corpus.text.matching import fenced
from corpus.text.regional import respelled
from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable, Stale
from engine.errors import SnapshotLost
from engine.records import Records
from engine.snapshots import SnapshotPool
from engine.state import SharedValue
from engine.store import Store
from indexer.writing.turns import write_turn
from phrases import say

MAX_SETS = 5_000
MAX_WORDS = 100
MAX_WORD_CHARS = 100

Words = tuple[str, ...]


class SynonymError(InputError):
    def __init__(self, code: str, line: int | None = None, **values: str | int) -> None:
        cause = say(f"synonym_fault.{code}", **values)
        super().__init__(say("synonyms.at_line", line=line, cause=cause) if line else cause)
        self.code, self.line, self.values = code, line, values


class SynonymSet(Editable):
    KIND = "synonyms"

    words: Words
    turn: int = Field(default=0, description="Grows with each change.")

    def editable(self) -> Json:
        return {"words": list(self.words)}


class Loaded(BaseModel):
    added: int
    unchanged: int
    removed: int


def key_of(word: str) -> str:
    """The same for words that find the same articles."""
    return fenced(respelled(fold_typed(word)))


def checked(words: Iterable[str], line: int | None = None) -> Words:
    """The words of a set, each once."""
    spellings: dict[str, str] = {}
    for word in (" ".join(each.split()) for each in words):
        if len(word) > MAX_WORD_CHARS:
            raise SynonymError("long_word", line, word=word[:20], limit=MAX_WORD_CHARS)
        if key := key_of(word):
            spellings.setdefault(key, word)
        if len(spellings) > MAX_WORDS:
            raise SynonymError("too_many_words", line, limit=MAX_WORDS)
    if len(spellings) < 2:
        raise SynonymError("too_few_words", line)
    return tuple(spellings.values())


def list_sets(store: Store, containing: str = "") -> list[SynonymSet]:
    """The last changed first."""
    sets = Records(store, SynonymSet).page([{"turn": "desc"}, "id"], MAX_SETS)
    part = fold_typed(containing).strip()
    return [each for each in sets if any(part in fold_typed(word) for word in each.words)]


def last_change(store: Store, turn: int) -> int:
    """The turn of the last one up to that turn, or 0."""
    return max((each for each in _changes(store) if each <= turn), default=0)


def sets_after(store: Store, change: int) -> list[Words]:
    """The sets as they stood from that change until the next."""
    present = [each.words for each in list_sets(store)]
    # Asked afterwards, since a change is listed before it is made.
    if not (later := [each for each in _changes(store) if each > change]):
        return present
    if not (earlier := _set_aside(store, later[0]).read()):
        raise SnapshotLost
    return [*map(tuple, earlier["sets"])]


def add_set(store: Store, words: Iterable[str]) -> SynonymSet:
    """Gives the set that has these words already, if there is one."""
    words = checked(words)
    add_sets(store, [words])
    same = (each for each in list_sets(store) if _identity(each.words) == _identity(words))
    return _found(next(same, None), "")


def add_sets(store: Store, sets: Sequence[Words], replace: bool = False) -> Loaded:
    """A set that is there already is left as it is. With `replace`, all others are removed."""
    wanted = {_identity(words): words for words in map(checked, sets)}
    with _changing(store) as (records, turn):
        stored = list_sets(store)
        known = {_identity(each.words) for each in stored}
        added = [
            SynonymSet(id=secrets.token_hex(6), words=words, turn=turn)
            for identity, words in wanted.items()
            if identity not in known
        ]
        removed = [each.id for each in stored if replace and _identity(each.words) not in wanted]
        if fits := len(stored) + len(added) - len(removed) <= MAX_SETS:
            records.put(*added)
            records.remove(*removed)
    if not fits:
        raise SynonymError("too_many_sets", limit=MAX_SETS)
    return Loaded(added=len(added), unchanged=len(wanted) - len(added), removed=len(removed))


def find_set(store: Store, set_id: str) -> SynonymSet:
    return _found(Records(store, SynonymSet).get(set_id), set_id)


def change_set(
    store: Store, set_id: str, words: Iterable[str], as_read: AsRead = UNREAD
) -> SynonymSet:
    words, refusal = checked(words), None
    with _changing(store) as (records, turn):
        try:
            stored = records.update(
                set_id, as_read.guarding(lambda old: old.but(words=words, turn=turn))
            )
        except Stale as stale:  # Raised in here, it would mark the turn as failed.
            refusal = stale
    if refusal:
        raise refusal
    return _found(stored, set_id)


def remove_set(store: Store, set_id: str) -> None:
    find_set(store, set_id)
    with _changing(store) as (records, _):
        records.remove(set_id)


@contextmanager
def _changing(store: Store) -> Iterator[tuple[Records[SynonymSet], int]]:
    with write_turn(store) as writer:
        writer.confirm_sole_writer()
        _set_aside(store, writer.turn).update(
            lambda _: {"sets": [each.words for each in list_sets(store)]}
        )
        # The change that the oldest snapshot goes by stays listed, as the name of its sets.
        needed = last_change(store, SnapshotPool(store).oldest_turn() or writer.turn)
        turns = [*_changes(store), writer.turn]
        for turn in turns:
            if turn <= needed:
                _set_aside(store, turn).update(lambda _: {})
        kept = {"turns": [turn for turn in turns if turn >= needed]}
        SharedValue(store, "synonym-changes").update(lambda _: kept)
        yield Records(store, SynonymSet), writer.turn


def _changes(store: Store) -> list[int]:
    return list(SharedValue(store, "synonym-changes").read().get("turns", []))


def _set_aside(store: Store, turn: int) -> SharedValue:
    return SharedValue(store, f"synonyms-before-{turn}")


def _identity(words: Words) -> frozenset[str]:
    return frozenset(map(key_of, words))


def _found(found: SynonymSet | None, set_id: str) -> SynonymSet:
    if found is None:
        raise NotFound(say("search_error.no_synonym_set", id=set_id))
    return found
