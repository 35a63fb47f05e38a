"""From a token or a cookie to a caller."""

import time

from accounts import sessions, users
from accounts.callers import SIGN_IN_LINK, Caller
from accounts.digests import digest_of
from accounts.tokens import Access, cookie_for
from accounts.user_tokens import user_with_token
from engine.errors import EngineError
from engine.store import Store

# Every request asks whether there are users, so another process sees the first one this late.
_TRUSTED_SECONDS = 1.0


class Door:
    def __init__(self, store: Store, access: Access) -> None:
        self._store = store
        self._access = access
        self._always_signs_in = bool(access.api_token or access.always_sign_in)
        self._has_users: bool | None = None
        self._trusted_until = 0.0

    def is_open_to_owner(self) -> bool:
        """With no token and no user, the account that runs the service need not sign in."""
        return not (self._always_signs_in or self.has_users())

    def is_known_to_be_open_to_owner(self) -> bool:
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

    def sign_in(self, shared_token: str) -> str | None:
        """A cookie's value, for a right token."""
        is_right = self._in_force(self._access.holder_of_token(shared_token))
        return cookie_for(shared_token) if is_right else None

    def caller_of_token(self, token: str) -> Caller | None:
        if holder := self._in_force(self._access.holder_of_token(token)):
            return holder
        user = user_with_token(self._store, token) if self.has_users() else None
        return user.caller if user else None

    def caller_of_cookie(self, cookie: str) -> Caller | None:
        if holder := self._in_force(self._access.holder_of_cookie(cookie)):
            return None if sessions.has_shared_session_ended(self._store, cookie) else holder
        user = sessions.user_of_session(self._store, cookie) if cookie else None
        return user.caller if user else None

    def sign_out(self, cookie: str) -> None:
        if self._access.holder_of_cookie(cookie):
            sessions.end_shared_session(self._store, cookie)
        elif cookie and (user := sessions.user_of_session(self._store, cookie)):
            sessions.end_sessions(self._store, user, digest_of(cookie))

    def _in_force(self, holder: Caller | None) -> Caller | None:
        return None if holder == SIGN_IN_LINK and self.has_users() else holder
