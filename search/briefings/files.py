"""A briefing in each of its formats."""

import re
from typing import Literal

from search.briefings.blocks import printable
from search.briefings.contents import Briefing, Language
from search.briefings.outline import outline_of
from search.briefings.page import html_of
from search.briefings.wording import PHRASES
from search.channels.message import Attachment

Format = Literal["json", "html", "docx"]

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_NOT_IN_A_NAME = re.compile(r'[\s\\/:*?"<>|]+')
_TITLE_IN_NAME = 50


def file_of(briefing: Briefing, kind: Format, language: Language = "zh") -> Attachment:
    return Attachment(
        f"{_name(briefing, language)}.{kind}", MEDIA_TYPES[kind], _content(briefing, kind, language)
    )


def _content(briefing: Briefing, kind: Format, language: Language) -> bytes:
    if kind == "json":
        return briefing.model_dump_json().encode()
    outline = outline_of(briefing, language)
    if kind == "html":
        return html_of(outline)
    from search.briefings.word import docx_of  # python-docx would slow the service's start.

    return docx_of(outline, briefing.made_at)


def _name(briefing: Briefing, language: Language) -> str:
    period = briefing.period
    days = dict.fromkeys(f"{each:%Y%m%d}" for each in (period.first, period.last))
    parts = (PHRASES["masthead"][language], printable(briefing.title)[:_TITLE_IN_NAME], *days)
    return _NOT_IN_A_NAME.sub("_", "-".join(parts))
