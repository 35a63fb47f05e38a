"""The stored sets, and changing them.

A change takes a write turn, so every process sees it in its next snapshot without asking on each
search.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel, Field

from corpus.errors import InputError, NotFound
from corpus.folding import fold
from corpus.matching import fenced
from corpus.regional import respelled
from engine.records import Record, Records
from engine.store import Store
from indexer.turns import write_turn

MAX_SETS = 5_000
MAX_WORDS = 100
MAX_WORD_CHARS = 100

Words = tuple[str, ...]

MESSAGES = {
    "too_few_words": "A set needs two words that differ in more than case, width or script.",
    "too_many_words": "A set is over the limit of {limit} words.",
    "long_word": "The word {word}… is over the limit of {limit} characters.",
    "too_many_sets": "The limit of {limit:,} sets is reached. Delete some first.",
    "large_file": "The file is over the limit of {limit} MB.",
    "unreadable_file": "The file is neither text nor a workbook. Save it as CSV in UTF-8.",
    "empty_file": "The file holds no set. Write a set on each line, with commas between its words.",
    "changed": "Someone changed this set meanwhile. Compare your words with it, and save again.",
    "one_way": "A rule with => is not a set. Write the words with commas between them.",
}


class SynonymError(InputError):
    def __init__(self, code: str, line: int | None = None, **values: str | int) -> None:
        place = f"Nothing was loaded. Line {line}: " if line else ""
        super().__init__(place + MESSAGES[code].format(**values))
        self.code, self.line, self.values = code, line, values


class SynonymSet(Record):
    KIND = "synonyms"

    words: Words
    turn: int = Field(default=0, description="Grows with each change.")


class Loaded(BaseModel):
    added: int
    unchanged: int
    removed: int


def key_of(word: str) -> str:
    """The same for words that find the same articles."""
    return fenced(respelled(fold(word)))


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
    part = fold(containing).strip()
    return [each for each in sets if any(part in fold(word) for word in each.words)]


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
    store: Store, set_id: str, words: Iterable[str], seen_turn: int | None = None
) -> SynonymSet:
    """With `seen_turn`, a change that was made since that turn is not overwritten."""
    words = checked(words)
    with _changing(store) as (records, turn):
        stored = records.get(set_id)
        if stored and (seen_turn in (None, stored.turn) or stored.words == words):
            records.put(stored := SynonymSet(id=set_id, words=words, turn=turn))
    stored = _found(stored, set_id)
    if stored.words != words:
        raise SynonymError("changed")
    return stored


def remove_set(store: Store, set_id: str) -> None:
    find_set(store, set_id)
    with _changing(store) as (records, _):
        records.remove(set_id)


@contextmanager
def _changing(store: Store) -> Iterator[tuple[Records[SynonymSet], int]]:
    with write_turn(store) as writer:
        writer.confirm_sole_writer()
        yield Records(store, SynonymSet), writer.turn


def _identity(words: Words) -> frozenset[str]:
    return frozenset(map(key_of, words))


def _found(found: SynonymSet | None, set_id: str) -> SynonymSet:
    if found is None:
        raise NotFound(f"There is no synonym set with the id {set_id!r}.")
    return found
