"""The opaque cursor: a snapshot's handle and a position, sealed to one search."""

import base64
import math
import struct
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b

from corpus.errors import InputError
from engine.snapshots import HANDLE_BYTES
from search.paging.ranking import Position
from search.query.criteria import Search

_LAYOUT = struct.Struct(f">{HANDLE_BYTES}sI?fqq")
_SEAL_BYTES = 9
_CRITERIA_OF_FORMAT_1 = 10


class CursorError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This cursor is damaged or belongs to another search. Send it unchanged with the "
            "parameters of the search that gave it, or start again without one."
        )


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
    criteria = [(name, getattr(search, name)) for name in Search.model_fields]
    # A later criterion counts only where it is used, so that a walk outlasts a new release.
    earlier, later = criteria[:_CRITERIA_OF_FORMAT_1], criteria[_CRITERIA_OF_FORMAT_1:]
    used = [(name, value) for name, value in later if value != Search.model_fields[name].default]
    stated = ascii([*(value for _, value in earlier), *used])
    seal = blake2b(payload + stated.encode(), digest_size=_SEAL_BYTES).digest()
    return base64.urlsafe_b64encode(payload + seal).decode()
