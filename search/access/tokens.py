"""The two shared tokens, and the sessions that they open."""

import hmac
import time
from dataclasses import dataclass, field
from typing import Literal

Role = Literal["reader", "writer"]

SESSION_SECONDS = 14 * 24 * 3600


@dataclass(frozen=True)
class Access:
    api_token: str | None = field(default=None, repr=False)
    read_token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()

    def sign_in(self, token: str) -> str | None:
        """A session cookie's value for a right token. It does not reveal the token."""
        if self.role_of_token(token) is None:
            return None
        return _session(token, str(int(time.time()) + SESSION_SECONDS))

    def role_of_token(self, given: str) -> Role | None:
        return next((role for token, role in self._roles().items() if _same(given, token)), None)

    def role_of_session(self, session: str) -> Role | None:
        expiry = session.partition(".")[0]
        for token, role in self._roles().items():
            if _same(session, _session(token, expiry)) and int(expiry) > time.time():
                return role
        return None

    def _roles(self) -> dict[str, Role]:
        roles: dict[str | None, Role] = {self.read_token: "reader", self.api_token: "writer"}
        return {token: role for token, role in roles.items() if token}


def _session(token: str, expiry: str) -> str:
    return (
        f"{expiry}.{hmac.new(token.encode(), f'session {expiry}'.encode(), 'sha256').hexdigest()}"
    )


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
