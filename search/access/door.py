"""From a token or a cookie to a caller."""

import time

from engine.errors import EngineError
from engine.store import Store
from search.access import sessions, users
from search.access.callers import Caller
from search.access.digests import digest_of
from search.access.tokens import Access
from search.access.user_tokens import user_with_token

# Every request asks whether there are users, so another process sees the first one this late.
_TRUSTED_SECONDS = 1.0


class Door:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._access = access
        self._always_signs_in = bool(access.api_token or access.always_sign_in)
        self._has_users: bool | None = None
        self._trusted_until = 0.0

    def is_open(self) -> bool:
        """With no token and no user, nobody signs in."""
        return not (self._always_signs_in or self.has_users())

    def is_known_to_be_open(self) -> bool:
        """Without asking the engine."""
        is_trusted = time.monotonic() <= self._trusted_until
        return is_trusted and not (self._always_signs_in or self._has_users)

    def has_users(self) -> bool:
        if self._has_users is None or time.monotonic() > self._trusted_until:
            try:
                self._has_users = users.has_users(self._store)
            except EngineError:
                if self._has_users is None:
                    raise
            self._trusted_until = time.monotonic() + _TRUSTED_SECONDS
        return bool(self._has_users)

    def note_user(self) -> None:
        self._has_users = True

    def caller_of_token(self, token: str) -> Caller | None:
        if holder := self._access.holder_of_token(token):
            return holder
        user = user_with_token(self._store, token) if self.has_users() else None
        return user.caller if user else None

    def caller_of_cookie(self, cookie: str) -> Caller | None:
        if holder := self._access.holder_of_cookie(cookie):
            return None if sessions.has_shared_session_ended(self._store, cookie) else holder
        user = sessions.user_of_session(self._store, cookie) if cookie else None
        return user.caller if user else None

    def sign_out(self, cookie: str) -> None:
        if self._access.holder_of_cookie(cookie):
            sessions.end_shared_session(self._store, cookie)
        elif cookie and (user := sessions.user_of_session(self._store, cookie)):
            sessions.end_sessions(self._store, user, digest_of(cookie))
