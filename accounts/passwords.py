"""Hashes of passwords, and the wait after repeated wrong ones."""

import math
import threading
from datetime import UTC, datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from accounts.digests import digest_of
from corpus.errors import InputError
from engine.records import Record, Records
from engine.store import Store
from phrases import say

MIN_PASSWORD_CHARS = 10
MAX_PASSWORD_CHARS = 200
FREE_ATTEMPTS = 5
ATTEMPTS_KEPT = timedelta(days=1)

_FIRST_WAIT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 900
_HASHER = PasswordHasher()
# Each hash takes 64 MB, and anyone may ask for one.
_HASHING = threading.Semaphore(2)


class TooManyAttempts(InputError):
    def __init__(self, seconds: int) -> None:
        super().__init__(say("account_error.too_many_attempts", seconds=seconds))
        self.seconds = seconds


class Attempts(Record):
    """Kept for unknown names too, so that the answers do not tell which names exist."""

    KIND = "attempts"

    failures: int = 0
    last_at: datetime

    def wait_at(self, now: datetime) -> float:
        if self.failures < FREE_ATTEMPTS:
            return 0
        wait = min(_FIRST_WAIT_SECONDS << (self.failures - FREE_ATTEMPTS), _LONGEST_WAIT_SECONDS)
        return wait - (now - self.last_at).total_seconds()


def hash_of(password: str) -> str:
    if not MIN_PASSWORD_CHARS <= len(password) <= MAX_PASSWORD_CHARS:
        raise InputError(
            say("account_error.password_length", least=MIN_PASSWORD_CHARS, most=MAX_PASSWORD_CHARS)
        )
    with _HASHING:
        return _HASHER.hash(password)


def is_right(store: Store, user_id: str, password: str, password_hash: str | None) -> bool:
    """An attempt counts as wrong until it is proved right, so guesses in parallel count too."""
    now, attempts_id = datetime.now(UTC), digest_of(user_id)

    def counted(attempts: Attempts) -> Attempts:
        if (wait := attempts.wait_at(now)) > 0:
            raise TooManyAttempts(math.ceil(wait))
        return Attempts(id=attempts_id, failures=attempts.failures + 1, last_at=now)

    Records(store, Attempts).update(attempts_id, counted, Attempts(id=attempts_id, last_at=now))
    try:
        with _HASHING:
            _HASHER.verify(password_hash or _decoy(), password)
    except VerifyMismatchError:
        return False
    if password_hash:
        forget_attempts(store, user_id)
    return bool(password_hash)


def forget_attempts(store: Store, user_id: str) -> None:
    Records(store, Attempts).remove(digest_of(user_id))


@cache
def _decoy() -> str:
    """An unknown name takes as long as a known one."""
    return _HASHER.hash("")
