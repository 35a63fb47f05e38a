"""A document as a file, on the team's letterhead."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Literal

from monitoring.documents.blocks import Outline, Paragraph, printable
from monitoring.documents.letterhead import Letterhead, Series
from monitoring.documents.page import html_of
from monitoring.documents.wording import Wording
from outbound.channels.message import Attachment

Format = Literal["json", "html", "docx"]

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_NOT_IN_A_NAME = re.compile(r'[\s\\/:*?"<>|]+')
_PART_OF_A_NAME = 50


def on_letterhead(
    outline: Outline, letterhead: Letterhead, series: Series, issue: str, say: Wording
) -> Outline:
    """`issue` is printed as it is, unless it is a bare number."""
    number = say.text("issue", n=issue) if issue.isdecimal() else issue
    to = {"recipients": letterhead.recipients, "copied_to": letterhead.copied_to}
    closing = [Paragraph("closing", say(key, names=names)) for key, names in to.items() if names]
    return replace(
        outline,
        masthead=printable(getattr(letterhead, f"{series}_masthead")) or outline.masthead,
        imprint=printable("　".join(filter(None, (letterhead.issuer, number)))),
        blocks=[*outline.blocks, *closing],
    )


def printed(outline: Outline, kind: Format, made_at: datetime, letterhead: Letterhead) -> bytes:
    if kind == "html":
        return html_of(outline)
    from monitoring.documents.word import docx_of  # Slow to load.

    return docx_of(outline, made_at, letterhead.word_file)


def named(content: bytes, kind: Format, *parts: str) -> Attachment:
    name = "-".join(printable(each)[:_PART_OF_A_NAME] for each in parts)
    return Attachment(f"{_NOT_IN_A_NAME.sub('_', name)}.{kind}", MEDIA_TYPES[kind], content)
