"""The shared tokens, and the signed cookies that stand for them."""

import hmac
import secrets
import time
from dataclasses import dataclass, field

from accounts.callers import API_TOKEN, READ_TOKEN, SIGN_IN_LINK, Caller

SESSION_SECONDS = 14 * 24 * 3600


@dataclass(frozen=True)
class Access:
    api_token: str | None = field(default=None, repr=False)
    read_token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    always_sign_in: bool = False
    """Not even the service's own account gets in without signing in."""
    link_token: str | None = field(default=None, repr=False)
    """In the link that the service prints, for as long as there is no user."""

    def holder_of_token(self, given: str) -> Caller | None:
        return next((who for token, who in self._holders().items() if _same(given, token)), None)

    def holder_of_cookie(self, cookie: str) -> Caller | None:
        stamp = cookie.partition(".")[0]
        for token, holder in self._holders().items():
            if _same(cookie, _signed(token, stamp)) and int(stamp.split("-")[0]) > time.time():
                return holder
        return None

    def _holders(self) -> dict[str, Caller]:
        holders = {
            self.link_token: SIGN_IN_LINK,
            self.read_token: READ_TOKEN,
            self.api_token: API_TOKEN,
        }
        return {token: holder for token, holder in holders.items() if token}


def cookie_for(token: str) -> str:
    """It does not reveal the token, and ends with it."""
    return _signed(token, f"{int(time.time()) + SESSION_SECONDS}-{secrets.token_hex(8)}")


def _signed(token: str, stamp: str) -> str:
    return f"{stamp}.{hmac.new(token.encode(), f'session {stamp}'.encode(), 'sha256').hexdigest()}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
