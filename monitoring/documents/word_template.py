"""A team's own Word file, reduced to what its documents take from it.

That is the styles, the page, and the header and footer. The text, which may be a real report's,
is not kept.
"""

import io
from datetime import UTC, datetime
from typing import BinaryIO
from zipfile import ZipFile

import docx
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.oxml.ns import qn
from docx.shared import Mm

from corpus.errors import InputError, OverLimit
from monitoring.documents.blocks import Outline, Paragraph, Table, run
from monitoring.documents.word import docx_of, text_width
from phrases import say

MAX_TEMPLATE_BYTES = 5 * 2**20
_MAX_UNPACKED_BYTES = 20 * 2**20
_MAX_PARTS = 500
_LEAST_TEXT_WIDTH = Mm(80)

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_TYPES = "[Content_Types].xml"
_DOTX = b"application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_OF_THE_LOOK = {
    RELATION.STYLES,
    RELATION.NUMBERING,
    RELATION.THEME,
    RELATION.FONT_TABLE,
    RELATION.SETTINGS,
}
# A template elsewhere, a lock, a mail merge, tracked changes, and notes, whose parts are dropped.
_OF_THE_OLD_TEXT = (
    *("attachedTemplate", "documentProtection", "writeProtection", "mailMerge"),
    *("trackRevisions", "docVars", "footnotePr", "endnotePr"),
)
_SAMPLE = Outline(
    "zh-CN", "", "", "", [Paragraph("body", [run("", "http://a")]), Table(["", ""], [])]
)


def template_from(file: BinaryIO) -> bytes:
    """A file that cannot be used is refused now, and not when a briefing is due."""
    content = file.read(MAX_TEMPLATE_BYTES + 1)
    if len(content) > MAX_TEMPLATE_BYTES:
        raise OverLimit(say("template_error.large", limit=MAX_TEMPLATE_BYTES // 2**20))
    if content.startswith(_OLD_OR_ENCRYPTED):
        raise InputError(say("template_error.old"))
    try:
        document = docx.Document(_as_docx(content))
        _empty(document)
        if text_width(document) < _LEAST_TEXT_WIDTH:
            raise InputError(say("template_error.narrow"))
        document.save(emptied := io.BytesIO())
        docx_of(_SAMPLE, datetime.now(UTC), emptied.getvalue())
    except InputError:
        raise
    except Exception as error:  # python-docx lets out whatever a damaged file causes.
        raise InputError(say("template_error.unreadable")) from error
    return emptied.getvalue()


def _as_docx(content: bytes) -> io.BytesIO:
    """A .dotx differs only in the type that it states."""
    with ZipFile(io.BytesIO(content)) as parts, ZipFile(result := io.BytesIO(), "w") as copy:
        members = parts.infolist()
        if len(members) > _MAX_PARTS or sum(e.file_size for e in members) > _MAX_UNPACKED_BYTES:
            raise OverLimit(say("template_error.unpacked", limit=_MAX_UNPACKED_BYTES // 2**20))
        for member in members:
            with parts.open(member) as part:
                data = part.read(member.file_size)
            if member.filename == _TYPES:
                if b"macroEnabled" in data:
                    raise InputError(say("template_error.macros"))
                data = data.replace(_DOTX, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
            copy.writestr(member.filename, data)
    return result


def _empty(document: Document) -> None:
    """Of several sections, the first is kept, since it has the letterhead."""
    body, part = document.element.body, document.part
    page = document.sections[0]._sectPr if document.sections else body.get_or_add_sectPr()
    body[:] = [page]
    used = set(document.element.xpath("//@r:id"))
    for key, relation in [*part.rels.items()]:
        if relation.reltype not in _OF_THE_LOOK and key not in used:
            del part.rels[key]
    # Its author and title, and a picture of its first page.
    for key, relation in [*part.package.rels.items()]:
        if relation.reltype != RELATION.OFFICE_DOCUMENT:
            del part.package.rels[key]
    settings = document.settings.element
    for name in _OF_THE_OLD_TEXT:
        for each in settings.findall(qn(f"w:{name}")):
            settings.remove(each)
    part.part_related_by(RELATION.SETTINGS).rels.clear()
