"""Exports as responses. Once a response has begun, a failure can no longer be explained."""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from search.export.files import MEDIA_TYPES, Format
from search.export.naming import file_name
from search.export.spreadsheets import PIECE_BYTES
from search.service import Service


def download(
    service: Service, pieces: Iterator[bytes], extension: Format, subject: str, kind: str = ""
) -> StreamingResponse:
    """Waits for the first piece, by which time a workbook is whole."""
    now = datetime.now(service.zone)
    name, plain = (file_name(each, now, extension, kind) for each in (subject, ""))
    return StreamingResponse(
        chain([next(pieces, b"")], pieces),
        media_type=MEDIA_TYPES[extension],
        headers={"content-disposition": disposition(name, plain)},
    )


def disposition(name: str, plain_name: str, place: str = "attachment") -> str:
    """The plain name is in ASCII, for clients that read no other."""
    return f"{place}; filename=\"{plain_name}\"; filename*=UTF-8''{quote(name)}"


def when_whole(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, none of them before the last has been made."""
    with tempfile.TemporaryFile() as file:
        file.writelines(pieces)
        file.seek(0)
        while piece := file.read(PIECE_BYTES):
            yield piece
