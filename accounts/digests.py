"""Names a token, a cookie or a webhook's address without giving it away."""

import hashlib


def digest_of(secret: str) -> str:
    """For long random secrets, which need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()
