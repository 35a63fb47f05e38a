"""Exports as responses. Once a response has begun, a failure can no longer be explained."""

import tempfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import Any
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel

from monitoring.documents import files
from monitoring.documents.page import POLICY
from outbound.channels.message import Attachment
from search.export.files import MEDIA_TYPES, Format, file_name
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


def document(file: Attachment, plain_name: str, download: bool = False) -> Response:
    """A briefing or a special report. A browser shows it if it can, unless it is to `download`."""
    place = "attachment" if download or plain_name.endswith(".docx") else "inline"
    headers = {
        "content-disposition": disposition(file.name, plain_name, place),
        "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
    }
    return Response(file.content, headers=headers, media_type=file.media_type)


def a_document(model: type[BaseModel]) -> dict[str, Any]:
    """Describes a route that answers with this model, or with its HTML or Word file."""
    binary = {"schema": {"type": "string", "format": "binary"}}
    content = {files.MEDIA_TYPES["html"]: binary, files.MEDIA_TYPES["docx"]: binary}
    return {"response_model": model, "responses": {200: {"content": content}}}


def disposition(name: str, plain_name: str, place: str = "attachment") -> str:
    """The plain name is in ASCII, for clients that read no other."""
    return f"{place}; filename=\"{plain_name}\"; filename*=UTF-8''{quote(name, safe='')}"


def when_whole(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, none of them before the last has been made."""
    with tempfile.TemporaryFile() as file:
        file.writelines(pieces)
        file.seek(0)
        while piece := file.read(PIECE_BYTES):
            yield piece
