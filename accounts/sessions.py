"""Sessions: a browser's stay, from signing in until it is ended or expires."""

import secrets
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from accounts.digests import digest_of
from accounts.passwords import ATTEMPTS_KEPT, Attempts
from accounts.tokens import SESSION_SECONDS
from accounts.users import User
from engine.records import Record, Records
from engine.store import Store

_MAX_CLIENT_CHARS = 300


class Session(Record):
    """Its id is the cookie's digest. One with no user says that a shared token's cookie ended."""

    KIND = "sessions"

    user: str = ""
    password_digest: str = ""
    client: str = ""
    started_at: datetime
    expires_at: datetime

    def is_of(self, user: User) -> bool:
        is_live = self.expires_at > datetime.now(UTC)
        return is_live and self.password_digest == digest_of(user.password_hash)


class _NoUser(Exception):
    pass


def start_session(store: Store, user: User, client: str) -> str:
    """The cookie's value."""
    cookie = secrets.token_urlsafe(32)
    _put_session(
        store,
        cookie,
        user=user.id,
        password_digest=digest_of(user.password_hash),
        client=client[:_MAX_CLIENT_CHARS],
    )
    return cookie


def user_of_session(store: Store, cookie: str) -> User | None:
    """Both are read afresh, so whoever is removed or signed out is out at once."""
    session_id = digest_of(cookie)
    try:
        user_id = _user_id_of(store, session_id)
    except _NoUser:
        return None
    if not (both := _sessions(store).get_with(session_id, Records(store, User), user_id)):
        return None
    session, user = both
    return user if session.is_of(user) else None


@lru_cache(maxsize=4_096)
def _user_id_of(store: Store, session_id: str) -> str:
    """A session never changes hands. This raises for a stranger, so that none is remembered."""
    session = _sessions(store).get(session_id)
    if not (session and session.user):
        raise _NoUser
    return session.user


def sessions_of(store: Store, user: User) -> list[Session]:
    found = _sessions(store).find({"term": {"user": user.id}}, [{"started_at": "desc"}])
    return [each for each in found if each.is_of(user)]


def end_sessions(store: Store, user: User, session_id: str | None = None) -> None:
    """That one of the user's, or all of them."""
    ids = [each.id for each in sessions_of(store, user) if session_id in (None, each.id)]
    _sessions(store).remove(*ids)


def end_shared_session(store: Store, cookie: str) -> None:
    _put_session(store, cookie)


def has_shared_session_ended(store: Store, cookie: str) -> bool:
    return _sessions(store).get(digest_of(cookie)) is not None


def forget_expired(store: Store) -> None:
    """Sessions, and wrong attempts that are long past."""
    now = datetime.now(UTC)
    _sessions(store).remove_until("expires_at", now)
    Records(store, Attempts).remove_until("last_at", now - ATTEMPTS_KEPT)


def _put_session(store: Store, cookie: str, **fields: str) -> None:
    now = datetime.now(UTC)
    expiry = now + timedelta(seconds=SESSION_SECONDS)
    _sessions(store).put(Session(id=digest_of(cookie), started_at=now, expires_at=expiry, **fields))


def _sessions(store: Store) -> Records[Session]:
    return Records(store, Session)
