"""The API tokens that users make. One acts as its user, until it is revoked."""

import secrets
from datetime import UTC, datetime

from accounts.digests import digest_of
from accounts.users import Token, User, find_user, update_user
from corpus.errors import InputError, NotFound, OverLimit
from engine.records import Records
from engine.store import Store
from phrases import say

MAX_TOKENS = 20
MAX_LABEL_CHARS = 100


def add_token(store: Store, name: str, label: str) -> tuple[Token, str]:
    """The token and its secret, which is not kept."""
    if not 0 < len(label := label.strip()) <= MAX_LABEL_CHARS:
        raise InputError(say("account_error.token_label", limit=MAX_LABEL_CHARS))
    secret = f"tc_{secrets.token_urlsafe(32)}"
    token = Token(
        id=secrets.token_hex(6), label=label, digest=digest_of(secret), created_at=datetime.now(UTC)
    )

    def added(user: User) -> dict[str, object]:
        if any(each.label == label for each in user.tokens):
            raise InputError(say("account_error.label_taken", label=label))
        if len(user.tokens) >= MAX_TOKENS:
            raise OverLimit(say("account_error.too_many_tokens", limit=MAX_TOKENS))
        return {"tokens": (*user.tokens, token)}

    update_user(store, name, added)
    return token, secret


def revoke_token(store: Store, name: str, token_id: str) -> None:
    if token_id not in (each.id for each in find_user(store, name).tokens):
        raise NotFound(say("account_error.no_token", id=token_id))
    update_user(
        store, name, lambda user: {"tokens": tuple(t for t in user.tokens if t.id != token_id)}
    )


def user_with_token(store: Store, secret: str) -> User | None:
    found = Records(store, User).page(
        ["id"], 1, query={"term": {"tokens.digest": digest_of(secret)}}
    )
    return found[0] if found else None
