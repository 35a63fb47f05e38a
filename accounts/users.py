"""Users and their roles."""

import re
import secrets
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import BaseModel

from accounts.callers import Caller, Role
from accounts.passwords import forget_attempts, hash_of, is_right
from corpus.errors import InputError, NotFound
from engine.connection import Json
from engine.editing import UNREAD, AsRead, Editable
from engine.lease import Lease
from engine.records import Records
from engine.store import Store
from phrases import say
from recommend.events import forget_reader

_NAME = re.compile(r"\w[\w.@·-]{0,63}")


class Token(BaseModel):
    id: str
    label: str
    digest: str
    created_at: datetime


class User(Editable):
    KIND = "users"

    name: str
    key: str
    """Random, so that a later user of the same name inherits nothing."""
    role: Role
    password_hash: str
    created_at: datetime
    tokens: tuple[Token, ...] = ()

    def editable(self) -> Json:
        return {"role": self.role}

    @property
    def caller(self) -> Caller:
        return Caller(self.name, self.role, self.key)


def add_user(store: Store, name: str, role: Role, password: str) -> User:
    if not _NAME.fullmatch(name := _normal(name)):
        raise InputError(say("account_error.name"))
    user = User(
        id=id_of(name),
        name=name,
        key=secrets.token_hex(12),
        role=role,
        password_hash=hash_of(password),
        created_at=datetime.now(UTC),
    )
    with _one_at_a_time(store):
        if _users(store).get(user.id):
            raise InputError(say("account_error.name_taken", name=name))
        if role != "administrator" and not has_users(store):
            raise InputError(say("account_error.first_user"))
        _users(store).put(user)
    return user


def id_of(name: str) -> str:
    """The same for a name in any case or width."""
    return _normal(name).casefold()


def has_users(store: Store) -> bool:
    return _users(store).count() > 0


def list_users(store: Store) -> list[User]:
    return list(_users(store).find(sort=["id"]))


def user_named(store: Store, name: str) -> User | None:
    return _users(store).get(id_of(name))


def find_user(store: Store, name: str) -> User:
    if (user := user_named(store, name)) is None:
        raise _no_such(name)
    return user


def user_with_password(store: Store, name: str, password: str) -> User | None:
    user = user_named(store, name) if _NAME.fullmatch(_normal(name)) else None
    password_hash = user.password_hash if user else None
    return user if is_right(store, id_of(name), password, password_hash) else None


def set_role(store: Store, name: str, role: Role, as_read: AsRead = UNREAD) -> User:
    with _one_at_a_time(store):
        user = find_user(store, name)
        as_read.check(user.editable(), {"role": role}, user.version)
        if role != "administrator":
            _keep_an_administrator(store, user)
        return update_user(store, name, lambda _: {"role": role})


def reset_password(store: Store, name: str, password: str) -> User:
    """Revokes the user's API tokens too: whoever had taken the account over may have made one."""
    return _set_password(store, name, password, tokens=())


def change_password(store: Store, name: str, old: str, new: str) -> User:
    if user_with_password(store, name, old) is None:
        raise InputError(say("account_error.wrong_password"))
    return _set_password(store, name, new)


def remove_user(store: Store, name: str, even_the_last: bool = False) -> None:
    """With their bookmarks and reading history. What they did stays in the audit log."""
    with _one_at_a_time(store):
        user = find_user(store, name)
        if not even_the_last or _users(store).count() > 1:
            _keep_an_administrator(store, user)
        forget_reader(store, str(user.caller.reader_id))
        _users(store).remove(user.id)


def update_user(store: Store, name: str, changes: Callable[[User], dict[str, object]]) -> User:
    user = _users(store).update(id_of(name), lambda old: old.model_copy(update=changes(old)))
    if user is None:
        raise _no_such(name)
    return user


def _set_password(store: Store, name: str, password: str, **changes: object) -> User:
    """Ends the user's sessions, which are tied to the old one."""
    changes["password_hash"] = hash_of(password)
    user = update_user(store, name, lambda _: changes)
    forget_attempts(store, user.id)
    return user


@contextmanager
def _one_at_a_time(store: Store) -> Iterator[None]:
    """Or else two administrators could each remove the other."""
    with Lease(store, "users").hold():
        yield


def _keep_an_administrator(store: Store, leaving: User) -> None:
    administrators = _users(store).count({"term": {"role": "administrator"}})
    if leaving.role == "administrator" and administrators == 1:
        raise InputError(say("account_error.only_administrator", name=leaving.name))


def _users(store: Store) -> Records[User]:
    return Records(store, User)


def _normal(name: str) -> str:
    # An input method may have left letters at full width.
    return unicodedata.normalize("NFKC", name).strip()


def _no_such(name: str) -> NotFound:
    return NotFound(say("account_error.missing", name=name))
