"""Users and their roles."""

import re
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import BaseModel

from corpus.errors import InputError, NotFound
from engine.lease import Lease
from engine.records import Record, Records
from engine.store import Store
from recommend.events import forget_reader
from search.access.callers import Caller, Role
from search.access.passwords import forget_attempts, hash_of, is_right

_NAME = re.compile(r"\w[\w.@·-]{0,63}")


class Token(BaseModel):
    id: str
    label: str
    digest: str
    created_at: datetime


class User(Record):
    KIND = "users"

    name: str
    key: str
    """Random, so that a later user of the same name inherits nothing."""
    role: Role
    password_hash: str
    created_at: datetime
    tokens: tuple[Token, ...] = ()

    @property
    def caller(self) -> Caller:
        return Caller(self.name, self.role, self.key)


def add_user(store: Store, name: str, role: Role, password: str) -> User:
    if not _NAME.fullmatch(name := _normal(name)):
        raise InputError("A user's name has up to 64 letters, digits or . _ - @, and no spaces.")
    user = User(
        id=_id_of(name),
        name=name,
        key=secrets.token_hex(12),
        role=role,
        password_hash=hash_of(password),
        created_at=datetime.now(UTC),
    )
    with _one_at_a_time(store):
        if _users(store).get(user.id):
            raise InputError(f"There is already a user named {name}.")
        if role != "administrator" and not has_users(store):
            raise InputError("The first user must be an administrator.")
        _users(store).put(user)
    return user


def has_users(store: Store) -> bool:
    return _users(store).count() > 0


def list_users(store: Store) -> list[User]:
    return list(_users(store).find(sort=["id"]))


def user_named(store: Store, name: str) -> User | None:
    return _users(store).get(_id_of(name))


def find_user(store: Store, name: str) -> User:
    if (user := user_named(store, name)) is None:
        raise _no_such(name)
    return user


def user_with_password(store: Store, name: str, password: str) -> User | None:
    user = user_named(store, name) if _NAME.fullmatch(_normal(name)) else None
    password_hash = user.password_hash if user else None
    return user if is_right(store, _id_of(name), password, password_hash) else None


def set_role(store: Store, name: str, role: Role) -> User:
    with _one_at_a_time(store):
        if role != "administrator":
            _keep_an_administrator(store, find_user(store, name))
        return update_user(store, name, lambda _: {"role": role})


def set_password(store: Store, name: str, password: str) -> User:
    """Ends the user's sessions, which are tied to the old one. Their API tokens stay."""
    password_hash = hash_of(password)
    user = update_user(store, name, lambda _: {"password_hash": password_hash})
    forget_attempts(store, user.id)
    return user


def change_password(store: Store, name: str, old: str, new: str) -> User:
    if user_with_password(store, name, old) is None:
        raise InputError("The present password is not right.")
    return set_password(store, name, new)


def remove_user(store: Store, name: str, even_the_last: bool = False) -> None:
    """With their bookmarks and reading history. What they did stays in the audit log."""
    with _one_at_a_time(store):
        user = find_user(store, name)
        if not even_the_last or _users(store).count() > 1:
            _keep_an_administrator(store, user)
        forget_reader(store, str(user.caller.reader_id))
        _users(store).remove(user.id)


def update_user(store: Store, name: str, changes: Callable[[User], dict[str, object]]) -> User:
    user = _users(store).update(_id_of(name), lambda old: old.model_copy(update=changes(old)))
    if user is None:
        raise _no_such(name)
    return user


@contextmanager
def _one_at_a_time(store: Store) -> Iterator[None]:
    """Or else two administrators could each remove the other."""
    with Lease(store, "users").hold():
        yield


def _keep_an_administrator(store: Store, leaving: User) -> None:
    administrators = _users(store).count({"term": {"role": "administrator"}})
    if leaving.role == "administrator" and administrators == 1:
        raise InputError(f"{leaving.name} is the only administrator. Make another one first.")


def _users(store: Store) -> Records[User]:
    return Records(store, User)


def _normal(name: str) -> str:
    # An input method may have left letters at full width.
    return unicodedata.normalize("NFKC", name).strip()


def _id_of(name: str) -> str:
    return _normal(name).casefold()


def _no_such(name: str) -> NotFound:
    return NotFound(f"There is no user named {name}.")
