"""The opaque cursor: a snapshot's handle and a position, sealed to one search.

A place among an article's copies needs no snapshot, so that cursor never expires.
"""

import base64
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b

from corpus.errors import InputError
from engine.snapshots import HANDLE_BYTES
from phrases import say
from search.paging.ranking import Position
from search.query.criteria import Search

_LAYOUT = struct.Struct(f">{HANDLE_BYTES}sI?fqq")
_SEAL_BYTES = 9


class CursorError(InputError):
    def __init__(self) -> None:
        super().__init__(say("search_error.cursor"))


@dataclass(frozen=True)
class Cursor:
    snapshot: str
    started: datetime
    """When the walk began, so that `since=24h` means the same on every page."""
    backward: bool
    position: Position

    def encode(self, search: Search) -> str:
        handle, started = bytes.fromhex(self.snapshot), int(self.started.timestamp())
        return _sealed(_LAYOUT.pack(handle, started, self.backward, *self.position), search)

    @classmethod
    def decode(cls, text: str, search: Search) -> "Cursor":
        try:
            payload = base64.urlsafe_b64decode(text)[: _LAYOUT.size]
            handle, started, backward, *place = _LAYOUT.unpack(payload)
        except (ValueError, struct.error):
            raise CursorError from None
        position = Position(*place)
        if text != _sealed(payload, search) or not math.isfinite(position.minus_score):
            raise CursorError
        return cls(handle.hex(), datetime.fromtimestamp(started, UTC), backward, position)


def _sealed(payload: bytes, search: Search) -> str:
    # A checksum, not a signature: a made-up cursor shows nothing that a search would not.
    stated = ascii(search.model_dump(include=set(Search.model_fields), exclude_defaults=True))
    seal = blake2b(payload + stated.encode(), digest_size=_SEAL_BYTES).digest()
    return base64.urlsafe_b64encode(payload + seal).decode()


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
    raise InputError(say("search_error.cursor_of_copies"))
