"""A place among an article's copies, earliest first. It needs no snapshot, so it never expires."""

import base64
import struct
from collections.abc import Sequence
from hashlib import blake2b

from corpus.errors import InputError

_PLACE = struct.Struct(">qq")


def cursor_at(place: Sequence[int], article_id: str) -> str:
    """`place` is a copy's `oldest` and `key`."""
    packed = _PLACE.pack(*place)
    checksum = blake2b(packed + article_id.encode(), digest_size=8).digest()
    return base64.urlsafe_b64encode(packed + checksum).decode()


def place_in(cursor: str, article_id: str) -> list[int]:
    try:
        place = list(_PLACE.unpack_from(base64.urlsafe_b64decode(cursor)))
        if cursor == cursor_at(place, article_id):
            return place
    except (ValueError, struct.error):
        pass
    raise InputError(
        "This cursor is damaged or belongs to another article's copies. "
        "Send it unchanged, or start again without one."
    )
